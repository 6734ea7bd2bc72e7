package dev.hearth.memory.guard;

import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * All the queries' threads in this JVM. The guard can pause them at checkpoints, which are the
 * methods of Spark's in MemoryHooks.checkpoints().
 */
public final class Workload {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /** A paused thread may own a lock that the guard needs, so a pause has a time limit. */
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(20);

  private static final ThreadLocal<Work> CURRENT = new ThreadLocal<>();

  private final Set<Work> running = ConcurrentHashMap.newKeySet();
  private volatile boolean paused;
  private volatile long pausedSince;
  private volatile long tenured;

  /** Registers this thread as working for a query, until {@link #end}. Waits during a pause. */
  public Work begin(String query, Work.Kind kind) {
    Work work = new Work(query, kind, tenured);
    awaitResume(work);
    CURRENT.set(work);
    running.add(work);
    return work;
  }

  public void end(Work work) {
    work.unwind();
    CURRENT.remove();
    running.remove(work);
    long allocated = work.allocated();
    if (work.kind == Work.Kind.HELPER) {
      handOver(work.query, allocated);
    }
    // The guard must not mistake what this frees for the memory of a query that it is stopping.
    if (allocated >= Heap.NOTABLE && !work.isStopped()) {
      running.stream()
          .filter(other -> !other.query.equals(work.query))
          .forEach(other -> other.rivalEnded = System.nanoTime());
    }
  }

  /** Charges a query's request with memory that another thread has allocated for it. */
  public void handOver(String query, long bytes) {
    for (Work work : running) {
      if (work.isRequest() && work.query.equals(query)) {
        work.adjust(bytes);
      }
    }
  }

  public Optional<Work> current() {
    return Optional.ofNullable(CURRENT.get());
  }

  /** Whether another query may have held much of the heap while this work ran. */
  boolean hasRival(Work work) {
    return work.rivalEnded != work.began
        || running.stream()
            .anyMatch(
                other -> !other.query.equals(work.query) && other.allocated() >= Heap.NOTABLE);
  }

  Collection<Work> running() {
    return running;
  }

  /** Whether work still runs that was told to stop at most this long ago. */
  boolean hasStragglers(long nanos) {
    return running.stream().anyMatch(work -> work.isStopping(nanos));
  }

  void observe(long tenuredNow) {
    if (tenuredNow < tenured) {
      running.forEach(work -> work.lowWater = Math.min(work.lowWater, tenuredNow));
    }
    tenured = tenuredNow;
  }

  void setPaused(boolean on) {
    pausedSince = System.nanoTime();
    paused = on;
  }

  /**
   * Runs at each checkpoint. It waits during a pause, and ends work that was stopped. That takes an
   * OutOfMemoryError, because try_cast and lenient parsers turn an exception into a null.
   */
  void check() {
    Work work = CURRENT.get();
    if (work == null || work.isUnwound() || Heap.isLockedByThisThread()) {
      return;
    }
    awaitResume(work);
    if (work.shouldThrow() && !isInitialisingClass()) {
      throw new OutOfMemoryError(Work.STOP_REASON);
    }
  }

  private void awaitResume(Work work) {
    while (paused
        && System.nanoTime() - pausedSince < LONGEST_PAUSE_NANOS
        && !work.isStopped()
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  /** An error in a static initializer would leave its class unusable for every later query. */
  private static boolean isInitialisingClass() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
  }
}
