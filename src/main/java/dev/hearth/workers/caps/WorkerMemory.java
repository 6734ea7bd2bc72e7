package dev.hearth.workers.caps;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The memory that one worker holds for a user. */
public record WorkerMemory<W>(W worker, String user, boolean idle, long bytes) {
  /**
   * About what a worker needs for its imports and batches. One that holds less is never blamed for
   * a shortage.
   */
  public static final long ORDINARY_BYTES = 160L << 20;

  /**
   * Chooses the workers to kill when memory is short: the largest worker of the user who holds the
   * most. Killing idle workers fails no query, so they are chosen instead if together they free at
   * least half as much.
   *
   * @param large the workers that hold more than {@link #ORDINARY_BYTES}
   */
  public static <W> List<WorkerMemory<W>> victimsAmong(List<WorkerMemory<W>> large) {
    Map<String, Long> byUser = new HashMap<>();
    large.forEach(one -> byUser.merge(one.user(), one.bytes() - ORDINARY_BYTES, Long::sum));
    List<WorkerMemory<W>> idle = large.stream().filter(WorkerMemory::idle).toList();
    long idleBytes = idle.stream().mapToLong(WorkerMemory::bytes).sum();
    return large.stream()
        .max(
            Comparator.<WorkerMemory<W>>comparingLong(one -> byUser.getOrDefault(one.user(), 0L))
                .thenComparingLong(WorkerMemory::bytes))
        .filter(largest -> !largest.idle() && largest.bytes() > 2 * idleBytes)
        .map(List::of)
        .orElse(idle);
  }
}
