package dev.hearth.python.env;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Measures a store for the operator. Environments share files with each other and uv's cache. */
public final class DiskUse {
  /** The console asks every few seconds, so a large store gets at most this share of the time. */
  private static final int ONE_PART_IN = 20;

  /**
   * One measurement.
   *
   * @param totalBytes what counts against the cap, with each file once
   * @param freedBytes by id, the size of the files that only this environment has
   */
  public record Measured(long totalBytes, Map<String, Long> freedBytes) {}

  private final Path root;
  private final InstalledEnvironments installed;
  private @Nullable Measured last;
  private long dueNanos;

  DiskUse(Path root, InstalledEnvironments installed) {
    this.root = root;
    this.installed = installed;
  }

  /** Measures again if an environment has come or gone, or the last measurement is old. */
  public synchronized Measured measure() throws IOException {
    List<InstalledEnvironments.Built> all = installed.all();
    Set<String> ids = all.stream().map(InstalledEnvironments.Built::id).collect(Collectors.toSet());
    long began = System.nanoTime();
    if (last == null || !last.freedBytes().keySet().equals(ids) || began - dueNanos > 0) {
      Map<String, Long> freed = new HashMap<>();
      for (InstalledEnvironments.Built one : all) {
        freed.put(one.id(), FolderTrees.unsharedSize(one.folder()));
      }
      last = new Measured(FolderTrees.size(List.of(root)), freed);
      dueNanos = began + (System.nanoTime() - began) * ONE_PART_IN;
    }
    return last;
  }
}
