package dev.hearth.transfer;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Hadoop writes {@code .NAME.crc} beside each local file, and fails the read of a file that no
 * longer matches it.
 */
final class Checksums {
  private static final byte[] MAGIC = "crc\0".getBytes(US_ASCII);

  private Checksums() {}

  /** Goes by the content too, since a user's own file may have such a name. */
  static boolean isOne(Path file) {
    String name = file.getFileName().toString();
    if (!name.startsWith(".")
        || !name.endsWith(".crc")
        || !Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      return false;
    }
    try (InputStream content = Files.newInputStream(file, NOFOLLOW_LINKS)) {
      return Arrays.equals(content.readNBytes(MAGIC.length), MAGIC);
    } catch (IOException e) {
      return false; // Then Hadoop cannot read it either.
    }
  }

  static void deleteThatOf(Path file) throws IOException {
    Path checksum = file.resolveSibling("." + file.getFileName() + ".crc");
    if (isOne(checksum)) {
      Files.deleteIfExists(checksum);
    }
  }
}
