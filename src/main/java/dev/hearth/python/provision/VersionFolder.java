package dev.hearth.python.provision;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.hearth.common.SafeText;
import dev.hearth.session.snapshot.UploadList;
import dev.hearth.session.snapshot.Uploaded;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.SparkEnv;
import org.apache.spark.util.Utils;

/**
 * Lays out one version of a session's uploads as Spark would. Each upload is fetched once, and
 * hard-linked into the versions that hold it. Versions share no __pycache__, so old bytecode never
 * runs.
 */
final class VersionFolder {
  static final String PARTIAL = ".partial-";

  private static final Pattern NOT_SPARKS =
      Pattern.compile("\\.(partial|upload|version)-.*|__pycache__");

  private interface Filling {
    void fill(Path folder) throws IOException;
  }

  private VersionFolder() {}

  static void make(Path session, UploadList uploads) throws IOException {
    Path version = session.resolve(uploads.version());
    makeWhole(
        version,
        folder -> {
          for (Uploaded upload : uploads.uploads()) {
            Path content = session.resolve(upload.id());
            try {
              makeWhole(content, partial -> fetch(uploads.uri(upload), upload, partial));
              linkInto(folder, content);
            } catch (IOException e) {
              throw new IOException(SafeText.cut(upload.name(), 256) + " (" + e + ")", e);
            }
          }
          showSparksOwn(session, folder);
          Files.writeString(orderFile(version), order(uploads));
        });
  }

  /** Where hearth_worker/uploads.py reads which upload came after which. */
  static Path orderFile(Path version) {
    return version.resolveSibling(version.getFileName() + ".order");
  }

  private static String order(UploadList uploads) {
    return uploads.uploads().stream()
        .map(upload -> (upload.isOnPath() ? "+" : "=") + upload.place() + "\0")
        .collect(Collectors.joining());
  }

  /** Fills the folder under a temporary name and renames it, so one that exists is complete. */
  private static void makeWhole(Path folder, Filling filling) throws IOException {
    if (Files.isDirectory(folder)) {
      return;
    }
    Path partial = Files.createDirectory(folder.resolveSibling(PARTIAL + UUID.randomUUID()));
    try {
      filling.fill(partial);
      Files.move(partial, folder);
    } finally {
      FileUtil.fullyDelete(partial.toFile(), true);
    }
  }

  private static void fetch(String uri, Uploaded upload, Path folder) throws IOException {
    boolean archive = upload.kind() == Uploaded.Kind.ARCHIVE;
    Path download = archive ? Files.createTempDirectory(folder, PARTIAL) : folder;
    File file =
        Utils.fetchFile(
            uri,
            download.toFile(),
            SparkEnv.get().conf(),
            new Configuration(false),
            0,
            false,
            !archive);
    if (archive) {
      Path place = folder.resolve(upload.place());
      Files.createDirectories(place.getParent());
      Utils.unpack(file, place.toFile());
      FileUtil.fullyDelete(download.toFile(), true);
    }
  }

  /** Folders are merged, and anything else replaces what was there. */
  private static void linkInto(Path target, Path source) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(source)) {
      for (Path entry : entries) {
        Path link = target.resolve(entry.getFileName());
        boolean folder = Files.isDirectory(entry, NOFOLLOW_LINKS);
        if (Files.exists(link, NOFOLLOW_LINKS)
            && !(folder && Files.isDirectory(link, NOFOLLOW_LINKS))) {
          FileUtil.fullyDelete(link.toFile());
        }
        if (folder) {
          linkInto(Files.createDirectories(link), entry);
        } else if (Files.isSymbolicLink(entry)) {
          Files.createSymbolicLink(link, Files.readSymbolicLink(entry));
        } else {
          Files.createLink(link, entry);
        }
      }
    }
  }

  /** Links in what Spark itself fetches into the session's folder: jars, and ADD FILE of a URL. */
  private static void showSparksOwn(Path session, Path folder) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(session)) {
      for (Path entry : entries) {
        Path link = folder.resolve(entry.getFileName());
        if (!NOT_SPARKS.matcher(entry.getFileName().toString()).matches()
            && !Files.exists(link, NOFOLLOW_LINKS)) {
          Files.createSymbolicLink(link, entry);
        }
      }
    }
  }
}
