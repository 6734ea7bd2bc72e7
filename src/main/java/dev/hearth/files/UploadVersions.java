package dev.hearth.files;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.hearth.files.executor.Folders;
import dev.hearth.session.snapshot.UploadList;
import dev.hearth.session.snapshot.Uploaded;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.artifact.ArtifactManager$;
import org.jspecify.annotations.Nullable;

/**
 * One session's modules, files and archives on the driver. Spark keeps one content for each name
 * and refuses a second. Here each content has a folder of its own, which stays while a query may
 * need it. They lie among Spark's artifacts, so Spark serves, clones and removes them.
 */
final class UploadVersions {
  private static final String FOLDER = "uploads";

  private final String artifactUri;
  private volatile UploadList current;

  /** The sizes of the contents that have been replaced and are still on disk, by their ids. */
  private final Map<String, Long> replaced = new HashMap<>();

  private final Set<String> earlierVersions = new HashSet<>();

  /**
   * @param owner the UUID that names the session's folders
   */
  UploadVersions(String owner) {
    Path root = ArtifactManager$.MODULE$.artifactRootDirectory();
    String rootUri =
        SparkEnv.get()
            .rpcEnv()
            .fileServer()
            .addDirectoryIfAbsent(
                ArtifactManager$.MODULE$.ARTIFACT_DIRECTORY_PREFIX(), root.toFile());
    artifactUri = rootUri + "/" + owner;
    current =
        UploadList.empty(
            owner, root.resolve(owner).resolve(FOLDER).toString(), artifactUri + "/" + FOLDER);
  }

  UploadList current() {
    return current;
  }

  /**
   * Makes the file the latest upload, and moves it in unless its content is here already.
   *
   * @param source what LIST FILES is to show, if it is not the artifact's own address
   */
  void add(ArtifactName name, Path file, @Nullable String source) throws IOException {
    Uploaded upload =
        new Uploaded(
            name.kind().orElseThrow(),
            name.fileName(),
            name.place(),
            MoreFiles.asByteSource(file).hash(Hashing.sha256()).toString(),
            Files.size(file),
            source == null ? artifactUri + "/" + name : source);
    synchronized (this) {
      Path target = current.onDriver(upload);
      Files.createDirectories(target.getParent());
      if (!Files.exists(target)) {
        Files.move(file, target, StandardCopyOption.ATOMIC_MOVE);
      }
      current.uploads().stream()
          .filter(earlier -> earlier.place().equals(upload.place()))
          .forEach(earlier -> replaced.put(earlier.id(), earlier.bytes()));
      replaced.remove(upload.id());
      advance(current.with(upload));
    }
  }

  /**
   * Starts a new version because Spark itself has fetched a file for the session, as for ADD FILE
   * of a URL. Workers then get a folder that includes it.
   */
  synchronized void noteAnotherOfSparks() {
    advance(current.withAnotherOfSparks());
  }

  /** Copies this for a clone. The lock keeps the files unchanged while Spark copies them. */
  synchronized UploadVersions copy(String clone, Runnable copyArtifacts) {
    copyArtifacts.run();
    UploadVersions copy = new UploadVersions(clone);
    copy.current = copy.current.copying(current);
    copy.replaced.putAll(replaced);
    return copy;
  }

  synchronized long replacedBytes() {
    return replaced.values().stream().mapToLong(Long::longValue).sum();
  }

  /**
   * Removes the contents that have been replaced, unless running work has them.
   *
   * @return their ids, and the versions that are no longer in use
   */
  synchronized Set<String> sweep(Supplier<List<UploadList>> inUse) {
    Set<String> unneeded = new HashSet<>(earlierVersions);
    unneeded.addAll(replaced.keySet());
    if (unneeded.isEmpty()) {
      return unneeded;
    }
    for (UploadList needed : inUse.get()) {
      unneeded.remove(needed.version());
      needed.uploads().forEach(upload -> unneeded.remove(upload.id()));
    }
    earlierVersions.removeAll(unneeded);
    for (String name : unneeded) {
      if (replaced.remove(name) != null) {
        Folders.delete(Path.of(current.store(), name).toFile());
      }
    }
    return unneeded;
  }

  private void advance(UploadList next) {
    earlierVersions.add(current.version());
    earlierVersions.remove(next.version());
    current = next;
  }
}
