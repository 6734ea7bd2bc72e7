package dev.hearth.workers.output;

import dev.hearth.common.Stopwatch;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tail of one process's stdout and stderr, for an error to quote. */
public final class LastLines {
  /**
   * The thread and query that acquired the worker last.
   *
   * @param queryId empty for the server's own work
   */
  record Use(long thread, String queryId, boolean streaming, Stopwatch at) {}

  private final Tail tail = new Tail();
  private final CountDownLatch openStreams = new CountDownLatch(2);
  private @Nullable Use use;
  private @Nullable Stopwatch ended;

  LastLines() {}

  /** Returns the tail, after waiting up to a second for the process's pipes to close. */
  public String quote() {
    try {
      var unused = openStreams.await(1, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    synchronized (this) {
      return tail.text();
    }
  }

  synchronized void add(String piece, @Nullable String lineId) {
    tail.add(piece, lineId);
  }

  /** The query that the worker prints for, or nothing. */
  synchronized String queryId() {
    return use == null ? "" : use.queryId();
  }

  /** Records a new use, and drops the lines that the worker printed for another query. */
  synchronized void begin(Use next) {
    if (use != null && !use.queryId().equals(next.queryId())) {
      tail.clear();
    }
    use = next;
  }

  synchronized boolean isUsed(Predicate<Use> chosen) {
    return use != null && chosen.test(use);
  }

  synchronized void streamEnded() {
    openStreams.countDown();
    if (openStreams.getCount() == 0) {
      ended = Stopwatch.start();
    }
  }

  synchronized boolean endedBefore(Duration age) {
    return ended != null && ended.hasRun(age);
  }
}
