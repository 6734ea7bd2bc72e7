package dev.hearth.transfer;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.hearth.access.Homes;
import dev.hearth.commit.DurableFiles;
import dev.hearth.common.InvalidFieldException;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads and changes a user's home by paths relative to it. The JVM does so with its own rights, so
 * it follows no link there.
 */
@Singleton
public final class HomeFiles {
  private static final Set<String> NO_NAMES = Set.of("", ".", "..");
  private static final int BUFFER_BYTES = 64 << 10;

  private final Homes homes;
  private final IncomingFiles incoming;

  HomeFiles(Homes homes, IncomingFiles incoming) {
    this.homes = homes;
    this.incoming = incoming;
  }

  /** The empty path is the home. */
  public HomeEntry find(String user, String path) throws IOException {
    if (path.isEmpty()) {
      return HomeEntry.at(Files.createDirectories(homes.of(user)).toRealPath());
    }
    HomeEntry entry = HomeEntry.at(existing(user, path));
    if (!entry.isPlain()) {
      throw FileNames.invalid("is a link or a special file, which the server does not read");
    }
    return entry;
  }

  /**
   * Replaces a file, or leaves it as it is.
   *
   * @param announced the size that the sender has stated, or 0
   */
  public Path write(String user, String path, InputStream content, long announced)
      throws IOException {
    IncomingFiles.checkTarget(resolve(user, path));
    incoming.checkSize(announced);
    Path file = incoming.newFile();
    if (announced > Files.getFileStore(homes.root()).getUsableSpace()) {
      throw new FileTooLargeException("The server's disk has no room for this file.");
    }
    try {
      if (receive(content, file) < announced) {
        throw cutShort();
      }
      Path target = resolve(user, path); // Again, because much time may have passed.
      incoming.place(file, target);
      return target;
    } finally {
      Files.deleteIfExists(file);
    }
  }

  /** Deletes a file, a link, or a folder with all that is in it. */
  public Path delete(String user, String path) throws IOException {
    Path target = existing(user, path);
    Checksums.deleteThatOf(target);
    // Without the option, Guava refuses on systems that lack openat, as macOS's Java does.
    MoreFiles.deleteRecursively(target, RecursiveDeleteOption.ALLOW_INSECURE);
    DurableFiles.sync(IncomingFiles.parentOf(target));
    return target;
  }

  private long receive(InputStream content, Path file) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    long total = 0;
    try (OutputStream out = Files.newOutputStream(file)) {
      for (int count = read(content, buffer); count >= 0; count = read(content, buffer)) {
        total += count;
        incoming.checkSize(total);
        out.write(buffer, 0, count);
      }
    }
    return total;
  }

  /** Tells the sender's failure from the disk's. */
  private static int read(InputStream content, byte[] buffer) {
    try {
      return content.read(buffer);
    } catch (IOException e) {
      throw cutShort();
    }
  }

  private static InvalidFieldException cutShort() {
    return new InvalidFieldException("body", "did not arrive whole");
  }

  private Path existing(String user, String path) throws NoSuchFileException {
    Path found = resolve(user, path);
    if (!Files.exists(found, NOFOLLOW_LINKS)) {
      throw new NoSuchFileException(path);
    }
    return found;
  }

  private Path resolve(String user, String path) {
    if (Stream.of(path.split("/", -1)).anyMatch(NO_NAMES::contains)) {
      throw FileNames.invalid("must name something in the home, with no empty or dot segment");
    }
    Path home = homes.of(user);
    Path found = home.resolve(FileNames.parse(path));
    Path above = IncomingFiles.parentOf(found);
    for (; !above.equals(home); above = IncomingFiles.parentOf(above)) {
      if (Files.isSymbolicLink(above)) {
        throw FileNames.invalid("leads through a link, which the server does not follow");
      }
    }
    return found;
  }
}
