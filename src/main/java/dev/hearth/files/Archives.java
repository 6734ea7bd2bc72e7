package dev.hearth.files;

import dev.hearth.spark.Forbidden;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.IOUtils;

/** Checks an archive before it is unpacked: its unpacked size, and its target folder. */
final class Archives {
  /** What each entry counts on top of its content, so that empty ones are not free. */
  static final int ENTRY_BYTES = 512;

  /** Spark also unpacks a tar file that is uploaded as one of these. */
  private static final Set<String> FETCHED_KINDS = Set.of("files", "pyfiles", "jars");

  private Archives() {}

  /**
   * The bytes that an upload unpacks to, or 0 if Spark does not unpack it.
   *
   * @param artifact the upload's name, which starts with its kind, as in {@code archives/a.zip}
   * @param limit counting stops once this is passed
   */
  static long unpackedBytes(Path artifact, Path content, long limit) throws IOException {
    return unpackedBytes(artifact, content, limit, false);
  }

  /** For a confined user, it also refuses what the JVM must not come across among the uploads. */
  static long unpackedBytes(Path artifact, Path content, long limit, boolean confined)
      throws IOException {
    String kind = artifact.normalize().getName(0).toString();
    boolean archive = kind.equals("archives");
    if (!archive && !FETCHED_KINDS.contains(kind)) {
      return 0;
    }
    String name = archive ? artifact.toString().toLowerCase(Locale.ROOT) : artifact.toString();
    if (archive && (name.endsWith(".zip") || name.endsWith(".jar"))) {
      return zipBytes(content, limit);
    }
    boolean compressed = name.endsWith(".tar.gz") || name.endsWith(".tgz");
    if (compressed || name.endsWith(".tar")) {
      try (InputStream file = new BufferedInputStream(Files.newInputStream(content));
          InputStream tar = compressed ? new GZIPInputStream(file) : file) {
        return tarBytes(new TarArchiveInputStream(tar), limit, confined);
      }
    }
    return 0;
  }

  /** Spark empties the folder that follows an archive's {@code #}, wherever it points. */
  static void requireFolderOfItsOwn(String folder) {
    List<String> steps = List.of(folder.split("/", -1));
    if (steps.contains("..") || Set.of("", ".").containsAll(steps)) {
      throw new IllegalArgumentException(
          "An archive cannot be unpacked into '%s'. After the #, name a folder below the session's."
              .formatted(folder));
    }
  }

  /** Reads every entry, because unpacking ignores the size that an entry declares. */
  private static long zipBytes(Path content, long limit) throws IOException {
    long total = 0;
    try (ZipFile zip = ZipFile.builder().setPath(content).get()) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        total += ENTRY_BYTES;
        if (total > limit) {
          break;
        }
        try (InputStream bytes = zip.getInputStream(entry)) {
          total += IOUtils.skip(bytes, limit - total + 1);
        }
      }
    }
    return total;
  }

  private static long tarBytes(TarArchiveInputStream tar, long limit, boolean confined)
      throws IOException {
    long total = 0;
    TarArchiveEntry entry;
    while (total <= limit && (entry = tar.getNextEntry()) != null) {
      total = Math.addExact(total + ENTRY_BYTES, entry.getRealSize());
      if (confined && !isPlain(entry)) {
        throw Forbidden.raise(
            "upload an archive with " + Forbidden.quote(entry.getName()),
            "It is a device, a FIFO, or a link that leads upwards. Pack the file itself, as tar -h does.");
      }
    }
    return total;
  }

  private static boolean isPlain(TarArchiveEntry entry) {
    return !(entry.isCharacterDevice()
        || entry.isBlockDevice()
        || entry.isFIFO()
        || entry.getLinkName().startsWith("/")
        || entry.getLinkName().contains(".."));
  }
}
