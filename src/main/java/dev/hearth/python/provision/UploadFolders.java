package dev.hearth.python.provision;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.hearth.session.snapshot.UploadList;
import dev.hearth.session.snapshot.UploadsSuperseded;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.SparkFiles;

/**
 * Keeps a folder for each version of a session's uploads. These lie inside Spark's folder for the
 * session, and are deleted with it. A superseded version is deleted once no worker uses it.
 */
public final class UploadFolders {
  private final LoadingCache<Path, Lock> sessionLocks =
      CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new ReentrantLock()));
  private final Multiset<Path> held = HashMultiset.create();
  private final Set<Path> superseded = new HashSet<>();

  /** Returns the folder with these uploads, and fetches them if needed. It stays until released. */
  public Path hold(UploadList uploads) throws IOException, InterruptedException {
    if (uploads.owner().isEmpty()) {
      return Path.of("").toAbsolutePath();
    }
    Path session = Files.createDirectories(folderOf(uploads.owner()));
    Path folder = session.resolve(uploads.version());
    synchronized (this) {
      held.add(folder);
      // A session can return to an earlier version, and a fork server may then run in its folder.
      superseded.remove(folder);
    }
    try {
      if (!Files.isDirectory(folder)) {
        make(session, uploads);
      }
      return folder;
    } catch (Exception e) {
      release(folder);
      throw e;
    }
  }

  public synchronized void release(Path folder) {
    held.remove(folder);
  }

  public synchronized void supersede(UploadsSuperseded event) {
    event.folders().stream()
        .filter(name -> !name.isEmpty()) // Without uploads, the version is the session's folder.
        .forEach(name -> superseded.add(folderOf(event.owner()).resolve(name)));
  }

  /** Removes the superseded folders that nobody holds. */
  public void sweep() throws IOException {
    List<Path> folders;
    synchronized (this) {
      folders = List.copyOf(superseded);
    }
    for (Path folder : folders) {
      Lock lock = sessionLocks.getUnchecked(Objects.requireNonNull(folder.getParent()));
      if (lock.tryLock()) {
        try {
          Path aside = folder.resolveSibling(VersionFolder.PARTIAL + UUID.randomUUID());
          if (moveIfUnheld(folder, aside)) {
            Files.deleteIfExists(VersionFolder.orderFile(folder));
            FileUtil.fullyDelete(aside.toFile(), true);
          }
        } finally {
          lock.unlock();
        }
      }
    }
  }

  private synchronized boolean moveIfUnheld(Path folder, Path aside) {
    return !held.contains(folder)
        && superseded.remove(folder)
        && folder.toFile().renameTo(aside.toFile());
  }

  private void make(Path session, UploadList uploads) throws IOException, InterruptedException {
    Lock lock = sessionLocks.getUnchecked(session);
    lock.lockInterruptibly();
    try {
      VersionFolder.make(session, uploads);
    } finally {
      lock.unlock();
    }
  }

  private static Path folderOf(String owner) {
    return Path.of(SparkFiles.getRootDirectory(), owner).toAbsolutePath();
  }
}
