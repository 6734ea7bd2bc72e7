package dev.hearth.python.env;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;

/**
 * Keeps the environments' folder under hearth.packages.max-disk. Environments hard-link their files
 * from uv's cache, so removing one frees nothing until the cache is deleted. A fetched interpreter
 * is deleted with the last environment that uses it.
 */
final class DiskCap {
  private final Path root;
  private final InstalledEnvironments installed;
  private final long maxBytes;
  private final Object evicting = new Object();
  private int running;
  private volatile boolean diskWasFull;

  DiskCap(Path root, InstalledEnvironments installed, long maxBytes) {
    this.root = root;
    this.installed = installed;
    this.maxBytes = maxBytes;
  }

  /** A step is a resolution or an install. While one runs, uv's cache and the interpreters stay. */
  synchronized void stepBegins() {
    running++;
  }

  synchronized void stepEnds() {
    running--;
  }

  /** Makes the next tidy delete uv's cache, whose wheels would otherwise keep the disk full. */
  void diskIsFull() {
    diskWasFull = true;
  }

  /** Evicts until a new environment fits, or fails if those in use leave no room for it. */
  void makeRoomFor(Path folder, long sizeBytes) throws IOException {
    // An upper bound, since it counts shared files repeatedly, but it needs no directory walk.
    long atMost =
        sizeBytes
            + installed.all().stream().mapToLong(InstalledEnvironments.Built::sizeBytes).sum();
    if (atMost + FolderTrees.size(List.of(root.resolve("interpreters"))) <= maxBytes) {
      return;
    }
    synchronized (evicting) {
      Set<String> inUse = installed.inUse();
      if (FolderTrees.size(lasting(folder, one -> inUse.contains(one.id()))) > maxBytes) {
        throw new BuildFailure(
            ("It takes %s, and with the environments in use that is over the %s of"
                    + " hearth.packages.max-disk. Ask for less, or have the operator raise the cap.")
                .formatted(
                    FileUtils.byteCountToDisplaySize(sizeBytes),
                    FileUtils.byteCountToDisplaySize(maxBytes)));
      }
      for (InstalledEnvironments.Built oldest : installed.all()) {
        if (FolderTrees.size(lasting(folder, one -> true)) <= maxBytes) {
          return;
        }
        installed.remove(oldest.id());
      }
    }
  }

  /** Deletes the leftovers of interrupted steps, and then whatever is over the cap. */
  void tidy() throws IOException {
    synchronized (evicting) {
      discard(root.resolve("uv"), path -> path.getFileName().toString().startsWith(".tmp"));
      discard(root.resolve("interpreters"), path -> !Files.exists(path.resolve("complete")));
      if ((!diskWasFull && fits()) || !discard(root.resolve("uv"), path -> true)) {
        return;
      }
      diskWasFull = false;
      for (InstalledEnvironments.Built oldest : installed.all()) {
        discardUnusedInterpreters();
        if (fits()) {
          return;
        }
        installed.remove(oldest.id());
      }
      discardUnusedInterpreters();
    }
  }

  private boolean fits() throws IOException {
    return FolderTrees.size(List.of(root)) <= maxBytes;
  }

  private List<Path> lasting(Path added, Predicate<InstalledEnvironments.Built> which) {
    List<Path> trees = new ArrayList<>(List.of(added, root.resolve("interpreters")));
    installed.all().stream().filter(which).forEach(one -> trees.add(one.folder()));
    return trees;
  }

  private void discardUnusedInterpreters() throws IOException {
    discard(
        root.resolve("interpreters"),
        path -> installed.all().stream().noneMatch(one -> path.endsWith(one.lock().python())));
  }

  /**
   * Deletes the matching children, or returns false if a step is running. They are moved aside
   * first, so that a new step waits only for the move and not for the deletion.
   */
  private boolean discard(Path folder, Predicate<Path> which) throws IOException {
    Path bin = root.resolve("scratch/bin");
    try {
      synchronized (this) {
        if (running > 0) {
          return false;
        }
        for (Path one : FolderTrees.children(folder).stream().filter(which).toList()) {
          Files.move(one, Files.createDirectories(bin).resolve(one.getFileName()));
        }
        return true;
      }
    } finally {
      FolderTrees.delete(bin);
    }
  }
}
