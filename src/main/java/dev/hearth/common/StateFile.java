package dev.hearth.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A small JSON file in the data folder's {@code state}, whose field {@code version} gives its
 * format. Writes are atomic: a crash leaves the old content or the new.
 */
public final class StateFile {
  private static final Logger LOG = LoggerFactory.getLogger(StateFile.class);
  private static final int VERSION = 1;

  private final Path path;
  private final String effectOfDeleting;

  /** {@code effectOfDeleting} completes "delete it to ..." in the line that stops a start. */
  public StateFile(Path dataDir, String name, String effectOfDeleting) {
    this.path = dataDir.resolve("state").resolve(name).toAbsolutePath();
    this.effectOfDeleting = effectOfDeleting;
  }

  public Path path() {
    return path;
  }

  /**
   * Reads the file, if there is one, and never changes it.
   *
   * @param type what the fields other than the version are bound to
   * @param check may throw {@link InvalidFieldException}
   * @throws StartFailure if the file is unreadable, damaged or of a newer format
   */
  public <T, R> Optional<R> read(Class<T> type, Function<T, R> check) {
    try {
      ObjectNode content = JsonBinding.read(Files.readAllBytes(path), ObjectNode.class);
      checkVersion(content.path("version"));
      content.remove("version");
      return Optional.of(check.apply(JsonBinding.read(content.toString().getBytes(UTF_8), type)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (InvalidFieldException e) {
      throw failure("is damaged (" + e.getMessage() + "). Restore it");
    } catch (IOException e) {
      throw failure("cannot be read (" + e + "). Make it a file that this user can read");
    }
  }

  public void write(Object value) throws IOException {
    ObjectNode fields = JsonBinding.tree(value);
    ObjectNode content = fields.objectNode().put("version", VERSION).setAll(fields);
    Path draft = path.resolveSibling(path.getFileName() + ".new");
    Files.createDirectories(path.getParent());
    Files.deleteIfExists(draft);
    try (FileChannel channel =
        FileChannel.open(
            draft,
            Set.of(CREATE_NEW, WRITE),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
      Channels.newOutputStream(channel).write((content.toPrettyString() + "\n").getBytes(UTF_8));
      channel.force(true);
    }
    Files.move(draft, path, ATOMIC_MOVE);
    syncFolder();
  }

  public void delete() throws IOException {
    if (Files.deleteIfExists(path)) {
      syncFolder();
    }
  }

  private void checkVersion(JsonNode version) {
    if (version.isIntegralNumber() && version.doubleValue() > VERSION) {
      throw failure(
          "has format version %s, and this Hearth reads %s. Run the newer Hearth that wrote it"
              .formatted(version, VERSION));
    }
    if (!version.isInt() || version.intValue() != VERSION) {
      throw new InvalidFieldException("version", "must be " + VERSION);
    }
  }

  // The change is already visible, so a failure to sync the folder is only logged.
  private void syncFolder() {
    try (FileChannel folder = FileChannel.open(path.getParent(), READ)) {
      folder.force(true);
    } catch (IOException e) {
      LOG.warn("A power failure could undo the change of {}: {}", path, e.toString());
    }
  }

  private StartFailure failure(String causeAndRemedy) {
    return new StartFailure(
        "%s %s, or delete it to %s.".formatted(path, causeAndRemedy, effectOfDeleting));
  }
}
