package dev.hearth.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An append-only file of whole lines, rotated into numbered backups. A logging library's handler
 * would leave half a line on a full disk, and delete the oldest backup without notice. It uses
 * streams, not a FileChannel, which would lose the line of an interrupted thread.
 */
final class AuditFile {
  private static final Logger LOG = LoggerFactory.getLogger(AuditFile.class);

  /** Called with the oldest backup just before rotation deletes it. */
  interface Salvage {
    void from(Path oldest) throws IOException;
  }

  private final Path path;
  private final long maxSize;
  private final int maxBackups;
  private final Salvage salvage;
  private long rotateAt;
  private @Nullable OutputStream pipe;

  AuditFile(Path path, long maxSize, int maxBackups, Salvage salvage) {
    this.path = path;
    this.maxSize = maxSize;
    this.maxBackups = maxBackups;
    this.salvage = salvage;
    this.rotateAt = maxSize;
  }

  /** Adds all of the text, which is ASCII and ends in a line break, or none of it. */
  synchronized void append(String lines) throws IOException {
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      // It stays open, because a pipe's reader takes a close for the end.
      pipe = pipe == null ? new FileOutputStream(path.toFile(), true) : pipe;
      pipe.write(lines.getBytes(ISO_8859_1));
      return;
    }
    if (size() > 0 && size() + lines.length() > rotateAt) {
      rotate();
    }
    long before = size();
    String text = before > 0 && endsInMidLine() ? "\n" + lines : lines;
    try (OutputStream output = new FileOutputStream(path.toFile(), true)) {
      output.write(text.getBytes(ISO_8859_1));
    } catch (IOException e) {
      if (size() > before) {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
          file.setLength(before);
        }
      }
      throw e;
    }
  }

  private long size() {
    return Files.isRegularFile(path) ? path.toFile().length() : 0;
  }

  /** True after a crash, or if the disk was too full even to truncate a failed write. */
  private boolean endsInMidLine() throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      file.seek(file.length() - 1);
      return file.read() != '\n';
    }
  }

  private void rotate() {
    try {
      if (Files.exists(generation(maxBackups))) {
        salvage.from(generation(maxBackups));
      }
      for (int age = maxBackups - 1; age >= 0; age--) {
        if (Files.exists(generation(age))) {
          Files.move(generation(age), generation(age + 1), REPLACE_EXISTING);
        }
      }
      rotateAt = maxSize;
    } catch (IOException e) {
      LOG.warn("{} cannot be rotated, so it grows on: {}", path, e.toString());
      rotateAt = size() + maxSize / 4;
    }
  }

  private Path generation(int age) {
    return age == 0 ? path : Path.of(path + "." + age);
  }
}
