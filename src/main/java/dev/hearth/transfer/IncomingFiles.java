package dev.hearth.transfer;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.hearth.access.Homes;
import dev.hearth.access.HomesConfig;
import dev.hearth.commit.DurableFiles;
import dev.hearth.common.SafeText;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a file in its place whole or not at all. It arrives in a folder beside the homes, which no
 * user reaches and each start empties, and is renamed once it is on disk.
 */
@Singleton
final class IncomingFiles {
  private static final Logger LOG = LoggerFactory.getLogger(IncomingFiles.class);

  private final Homes homes;
  private final long maxBytes;

  IncomingFiles(Homes homes, HomesConfig config) {
    this.homes = homes;
    this.maxBytes = config.maxFileSize().asLongValue();
  }

  /** After the session store has locked the data folder, and before any call is served. */
  void removeLeftovers(@Observes @Priority(8600) StartupEvent event) {
    if (!Files.isDirectory(folder())) {
      return;
    }
    try (DirectoryStream<Path> leftovers = Files.newDirectoryStream(folder())) {
      for (Path leftover : leftovers) {
        if (leftover.getFileName().toString().startsWith(DurableFiles.HIDDEN)) {
          Files.deleteIfExists(Path.of(Files.readString(leftover)).resolve(leftover.getFileName()));
        }
        Files.delete(leftover);
      }
    } catch (IOException e) {
      LOG.warn("Unfinished uploads stay in {}: {}", folder(), e.toString());
    }
  }

  /** A name for a file that is about to arrive. */
  Path newFile() throws IOException {
    return Files.createDirectories(folder()).resolve(UUID.randomUUID().toString());
  }

  void checkSize(long bytes) {
    if (bytes > maxBytes) {
      throw new FileTooLargeException(
          "The file is over %d bytes, the limit in hearth.files.max-file-size."
              .formatted(maxBytes));
    }
  }

  /** Refuses a place where no plain file can be put. */
  static void checkTarget(Path target) {
    if (Files.isDirectory(target, NOFOLLOW_LINKS)) {
      throw FileNames.invalid("is a folder. Add the name of the file");
    }
    if (Files.exists(target, NOFOLLOW_LINKS) && !Files.isRegularFile(target, NOFOLLOW_LINKS)) {
      throw FileNames.invalid("is a link or a special file, which no upload replaces");
    }
    for (Path above = target.getParent(); above != null; above = above.getParent()) {
      if (Files.isRegularFile(above)) {
        throw FileNames.invalid(
            "leads through the file " + SafeText.escape(above.getFileName().toString()));
      }
    }
  }

  /** Moves a complete file over the target, and returns when that is on disk. */
  void place(Path complete, Path target) throws IOException {
    checkTarget(target);
    createFolders(parentOf(target));
    try {
      rename(complete, target);
    } catch (AtomicMoveNotSupportedException e) {
      placeOnAnotherDisk(complete, target);
    }
  }

  /** Renames a hidden copy. A note of the same name tells the next start where that lies. */
  private void placeOnAnotherDisk(Path complete, Path target) throws IOException {
    String name = DurableFiles.HIDDEN + UUID.randomUUID();
    Path note = newFile().resolveSibling(name);
    Path copy = target.resolveSibling(name);
    try {
      Files.writeString(note, parentOf(target).toString());
      rename(Files.copy(complete, copy), target);
    } finally {
      Files.deleteIfExists(copy);
      Files.deleteIfExists(note);
    }
  }

  private static void rename(Path file, Path target) throws IOException {
    DurableFiles.sync(file);
    // First, because either file can be read without a checksum, but not with the other's.
    Checksums.deleteThatOf(target);
    Files.move(file, target, ATOMIC_MOVE);
    DurableFiles.sync(parentOf(target));
  }

  private static void createFolders(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      createFolders(parentOf(folder));
      Files.createDirectories(folder); // Unlike createDirectory, it lets another upload be first.
      DurableFiles.sync(parentOf(folder));
    }
  }

  static Path parentOf(Path path) {
    return Objects.requireNonNull(path.getParent());
  }

  /** No home's name starts with a dot. */
  private Path folder() {
    return homes.root().resolve(".incoming");
  }
}
