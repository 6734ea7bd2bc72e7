package dev.hearth.workers.caps;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * Measures how close the machine, or a cgroup of this JVM, is to an OOM kill. The JDK's own figure
 * would count the page cache as used. Outside Linux it never reports a shortage.
 */
public final class MachineMemory {
  private static final long LARGEST_DEFAULT_RESERVE = 512L << 20;

  /** A cgroup's files, whose names differ between cgroup v1 and v2. */
  private record Group(Path limit, Path usage, String totalPrefix) {}

  private final Path proc;
  private final OptionalLong reserveBytes;
  private final List<Group> groups = new ArrayList<>();

  /**
   * @param root the folder that holds proc and sys
   * @param reserveBytes how much should stay free. Empty for a tenth, and 512 MiB at most
   */
  public MachineMemory(Path root, OptionalLong reserveBytes) {
    this.proc = root.resolve("proc");
    this.reserveBytes = reserveBytes;
    Path mount = root.resolve("sys/fs/cgroup");
    for (String line : KernelFile.read(proc.resolve("self/cgroup")).text().lines().toList()) {
      String[] fields = line.split(":", 3);
      if (fields[1].isEmpty()) {
        addGroups(mount, fields[2], "memory.max", "memory.current", "");
      } else if (fields[1].equals("memory")) {
        Path hierarchy = mount.resolve("memory");
        addGroups(hierarchy, fields[2], "memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
      }
    }
  }

  /** How much more may be used before the reserve is touched. Negative once it has been. */
  public long headroomBytes() {
    KernelFile machine = KernelFile.read(proc.resolve("meminfo"));
    OptionalLong available = machine.number("MemAvailable");
    if (available.isEmpty()) {
      return Long.MAX_VALUE;
    }
    long total = machine.number("MemTotal").orElse(0);
    long headroom = available.getAsLong() + machine.number("SwapFree").orElse(0) - reserve(total);
    for (Group group : groups) {
      long limit = KernelFile.read(group.limit()).number().orElse(Long.MAX_VALUE);
      if (limit < total) {
        headroom = Math.min(headroom, limit - usedBy(group) - reserve(limit));
      }
    }
    return headroom;
  }

  /**
   * Adds the JVM's cgroup and its ancestors. A container may mount only the JVM's own, so some
   * folders can be missing.
   */
  private void addGroups(Path mount, String own, String limit, String usage, String totalPrefix) {
    for (Path folder = Path.of(mount + own).normalize();
        folder != null && folder.startsWith(mount);
        folder = folder.getParent()) {
      if (Files.exists(folder.resolve(limit))) {
        groups.add(new Group(folder.resolve(limit), folder.resolve(usage), totalPrefix));
      }
    }
  }

  private long reserve(long limit) {
    return reserveBytes.orElse(Math.min(limit / 10, LARGEST_DEFAULT_RESERVE));
  }

  /** The cgroup's usage without the caches that the kernel would drop before killing anything. */
  private static long usedBy(Group group) {
    KernelFile statistics = KernelFile.read(group.usage().resolveSibling("memory.stat"));
    return KernelFile.read(group.usage()).number().orElse(0)
        - statistics.number(group.totalPrefix() + "active_file").orElse(0)
        - statistics.number(group.totalPrefix() + "inactive_file").orElse(0)
        - statistics.number("slab_reclaimable").orElse(0);
  }
}
