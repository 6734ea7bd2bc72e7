package dev.hearth.workers.caps;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** How much memory workers hold, each together with the processes that it has started. */
public final class ResidentMemory {
  private ResidentMemory() {}

  /** Bytes by pid. A worker that has ended is left out. */
  public static Map<Long, Long> of(Collection<Long> pids) {
    return above(0, pids);
  }

  /** The bytes of one process without its children, on Linux. Empty if it has ended. */
  public static OptionalLong alone(long pid) {
    return ProcessTable.residentInProc(pid);
  }

  /** Like {@link #of}, but only for the workers that hold more than {@code bytes}. */
  public static Map<Long, Long> above(long bytes, Collection<Long> pids) {
    Map<Long, Long> held = new HashMap<>();
    if (pids.isEmpty()) {
      return held;
    }
    ProcessTable table = ProcessTable.read();
    for (long pid : pids) {
      long own = table.residentBytes(pid).orElse(0);
      Set<Long> family = table.family(pid);
      long total = family.stream().mapToLong(one -> table.residentBytes(one).orElse(0)).sum();
      // The sum counts a shared page once for each process. The exact figure is slow to read, so it
      // is fetched only when it can matter.
      if (total > bytes && family.size() > 1) {
        total = Math.max(own, family.stream().mapToLong(table::proportionalBytes).sum());
      }
      if (own > 0 && total > bytes) {
        held.put(pid, total);
      }
    }
    return held;
  }
}
