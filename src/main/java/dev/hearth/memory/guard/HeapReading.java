package dev.hearth.memory.guard;

/**
 * The heap after a full collection, in bytes.
 *
 * @param managed what Spark has granted to sorts, joins, aggregates and caches, which spill
 * @param kept what sessions keep between their queries, which has a bound of its own
 * @param time when the collection began, by {@link System#nanoTime}
 */
record HeapReading(long size, long live, long managed, long kept, long time) {
  /**
   * The memory that has no limit of its own: the server itself, and the objects that queries build
   * outside Spark's memory manager.
   */
  long unbounded() {
    return live - managed - kept;
  }

  /**
   * Whether a query must be stopped. The threshold is higher when nearly all memory is of the kinds
   * that have a limit, since those will not grow further.
   */
  boolean isTight() {
    return live > 0.9 * size || (live > 0.75 * size && unbounded() > 0.2 * size);
  }

  /**
   * Whether stopping some tasks freed more than an equal share of the unbounded memory. It is
   * shared among the suspected queries and the server itself. The share halves at each attempt of
   * the task, so that a task just below it is not restarted again and again.
   */
  boolean convicts(HeapReading later, int queries, int attempt) {
    long share = (unbounded() / (queries + 1)) >> attempt;
    return unbounded() - later.unbounded() >= Math.max(share, size / 16);
  }
}
