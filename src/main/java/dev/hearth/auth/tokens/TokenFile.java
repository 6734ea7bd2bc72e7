package dev.hearth.auth.tokens;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.hearth.common.SavedText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * A parsed token file: a header line with the format's version, then one {@link TokenEntry} on each
 * line. Blank lines and those that begin with "#" are skipped.
 *
 * @param entries the valid lines, by hash
 * @param problems what is wrong with the other lines, or with the whole file
 * @param doubts likely mistakes in valid lines, such as a user in quotes
 */
public record TokenFile(
    Map<String, TokenEntry> entries, List<String> problems, List<String> doubts) {
  static final String HEADER = "hearth-tokens 1";
  private static final Pattern LINE = Pattern.compile("[^\\r\\n]+");
  private static final String NOT_TEXT = "it is not UTF-8 text";

  public TokenFile {
    entries = Map.copyOf(entries);
    problems = List.copyOf(problems);
    doubts = List.copyOf(doubts);
  }

  public static Path locate(Optional<Path> configured, Path dataDir) {
    return configured.orElseGet(() -> dataDir.resolve("tokens")).toAbsolutePath().normalize();
  }

  public static TokenFile read(Path path) {
    try {
      return parse(SavedText.decode(Files.readAllBytes(path)).text());
    } catch (NoSuchFileException e) {
      return unusable("it does not exist");
    } catch (CharacterCodingException e) {
      return unusable(NOT_TEXT);
    } catch (IOException e) {
      return unusable("it cannot be read (" + e + ")");
    }
  }

  static TokenFile parse(String text) {
    List<String> lines = text.lines().map(String::strip).toList();
    Map<String, TokenEntry> entries = new HashMap<>();
    List<String> problems = new ArrayList<>();
    List<String> doubts = new ArrayList<>();
    boolean headerSeen = false;
    for (int index = 0; index < lines.size(); index++) {
      String line = lines.get(index);
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      String place = "line " + (index + 1) + ": ";
      if (headerSeen) {
        try {
          TokenEntry entry = TokenEntry.parse(line);
          if (entries.putIfAbsent(entry.hash(), entry) != null) {
            problems.add(place + "an earlier line has the same hash");
          }
          SavedText.doubtAbout(entry.user())
              .ifPresent(doubt -> doubts.add(place + "the user " + doubt));
        } catch (IllegalArgumentException e) {
          problems.add(place + e.getMessage());
        }
      } else if (line.equals(HEADER)) {
        headerSeen = true;
      } else if (line.matches("hearth-tokens \\d+")) {
        return unusable("its format is not version 1, the one that this Hearth reads");
      } else {
        return unusable("its first line must be \"" + HEADER + "\"");
      }
    }
    return new TokenFile(entries, problems, doubts);
  }

  /**
   * Adds a line, to a new file that only its owner can read if there is none. Appending keeps the
   * operator's comments and the file's owner and mode, and a crash cannot lose the other lines.
   */
  public static void append(Path path, TokenEntry entry) throws IOException {
    Files.createDirectories(path.resolve("..").normalize());
    var ownerOnly =
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
    // Closing any descriptor of a file drops the process's lock on it, so the reader stays open.
    try (FileChannel writer = FileChannel.open(path, Set.of(CREATE, APPEND), ownerOnly);
        var reader = Files.newInputStream(path)) {
      writer.lock();
      SavedText saved = SavedText.decode(reader.readAllBytes());
      String text = saved.text();
      List<String> problems = parse(text).problems();
      if (!problems.isEmpty()) {
        throw new IOException(problems.get(0));
      }
      String addition =
          (text.isEmpty() || text.endsWith("\n") ? "" : "\n")
              + (text.lines().map(String::strip).anyMatch(HEADER::equals) ? "" : HEADER + "\n")
              + entry.toLine()
              + "\n";
      ByteBuffer bytes = saved.charset().encode(addition);
      while (bytes.hasRemaining()) {
        writer.write(bytes);
      }
      writer.force(true);
    } catch (CharacterCodingException e) {
      throw new IOException(NOT_TEXT, e);
    }
  }

  /**
   * Removes each of a user's tokens, and returns how many there were. A line is overwritten by a
   * comment of its own length, so the others never move: a server that reads meanwhile, or a crash,
   * cannot lose one, and the file keeps its owner and mode.
   */
  public static int revoke(Path path, String user) throws IOException {
    try (FileChannel file = FileChannel.open(path, READ, WRITE)) {
      file.lock();
      SavedText saved = SavedText.decode(Channels.newInputStream(file).readAllBytes());
      String text = saved.text();
      TokenFile parsed = parse(text);
      if (parsed.entries().isEmpty() && !parsed.problems().isEmpty()) {
        throw new IOException(parsed.problems().get(0));
      }
      Charset charset = saved.charset();
      List<MatchResult> lines =
          LINE.matcher(text).results().filter(line -> isOf(user, line.group())).toList();
      for (MatchResult line : lines) {
        // Counted from the end, since a byte order mark may come first.
        long position = file.size() - text.substring(line.start()).getBytes(charset).length;
        int width = line.group().getBytes(charset).length / " ".getBytes(charset).length;
        ByteBuffer comment = charset.encode(StringUtils.rightPad("# revoked", width));
        while (comment.hasRemaining()) {
          position += file.write(comment, position);
        }
      }
      file.force(true);
      return lines.size();
    } catch (CharacterCodingException e) {
      throw new IOException(NOT_TEXT, e);
    }
  }

  /** Also matches a damaged line, whose token would work again if someone repaired it. */
  private static boolean isOf(String user, String line) {
    String[] fields = line.strip().split("[ \t]+", 4);
    return fields.length == 4 && fields[0].startsWith("sha256:") && fields[3].equals(user);
  }

  private static TokenFile unusable(String problem) {
    return new TokenFile(Map.of(), List.of(problem), List.of());
  }
}
