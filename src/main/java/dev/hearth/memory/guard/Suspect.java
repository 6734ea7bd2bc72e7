package dev.hearth.memory.guard;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A query that may have filled the heap: either its tasks in this JVM, or its threads on the
 * driver.
 *
 * @param canRunAgain whether it is tasks, none of which has called a function
 * @param bound the most that it can hold: no more than it has allocated, and no more than the heap
 *     has grown since it began
 */
record Suspect(List<Work> works, boolean canRunAgain, long bound, long began) {
  /**
   * The queries that have allocated enough to matter. The threshold is higher for the driver's
   * threads, because ordinary planning allocates more than most tasks do.
   */
  static List<Suspect> among(Collection<Work> running, long live) {
    return running.stream()
        .filter(work -> !work.isStopped() && !work.isUnwound())
        .collect(groupingBy(work -> List.of(work.query, work.kind == Work.Kind.TASK)))
        .values()
        .stream()
        .flatMap(works -> of(works, live).stream())
        .toList();
  }

  /**
   * Chooses the suspect to stop first.
   *
   * <p>Tasks that can run again go first, because any other suspect that is wrongly stopped fails.
   * Among suspects of similar size the youngest goes first: a long scan allocates as much as a
   * query that keeps everything, but the heap was fine until the youngest began. For those that
   * would fail, "similar" is stricter, since a wrong guess costs more.
   */
  static Optional<Suspect> likeliest(List<Suspect> suspects) {
    long highest = suspects.stream().mapToLong(Suspect::bound).max().orElse(0);
    List<Suspect> tasks =
        suspects.stream().filter(one -> one.canRunAgain && one.bound >= highest / 4).toList();
    List<Suspect> pool = tasks.isEmpty() ? suspects : tasks;
    long top = pool.stream().mapToLong(Suspect::bound).max().orElse(0);
    long least = tasks.isEmpty() ? top / 5 * 4 : top / 2;
    return pool.stream()
        .filter(one -> one.bound >= least)
        .max(Comparator.comparingLong(Suspect::began));
  }

  boolean isTasks() {
    return works.get(0).kind == Work.Kind.TASK;
  }

  private static Optional<Suspect> of(List<Work> works, long live) {
    boolean isTasks = works.get(0).kind == Work.Kind.TASK;
    long allocated = works.stream().mapToLong(Work::allocated).sum();
    if (allocated < (isTasks ? 1 : 2) * Heap.NOTABLE) {
      return Optional.empty();
    }
    long growth = live - works.stream().mapToLong(work -> work.lowWater).min().orElseThrow();
    long began = works.stream().mapToLong(work -> work.began).min().orElseThrow();
    // Garbage in the first reading can hide growth, so low growth does not rule a query out.
    long bound = Math.min(allocated, Math.max(growth, Heap.NOTABLE));
    boolean canRunAgain = works.stream().allMatch(Work::canRunAgain);
    return Optional.of(new Suspect(works, canRunAgain, bound, began));
  }
}
