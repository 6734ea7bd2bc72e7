package dev.hearth.workers.output;

import dev.hearth.common.Stopwatch;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tail of one process's stdout and stderr, for an error to quote. */
public final class LastLines {
  private static final int KEPT_CHARACTERS = 4096;

  /**
   * The thread and query that acquired the worker last.
   *
   * @param queryId empty for the server's own work
   */
  record Use(long thread, String queryId, boolean streaming, Stopwatch at) {}

  private final StringBuilder text = new StringBuilder();
  private final CountDownLatch openStreams = new CountDownLatch(2);
  private @Nullable String lastLineId;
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
      return text.substring(Math.max(0, text.length() - KEPT_CHARACTERS)).strip();
    }
  }

  /** Joins the pieces of a line, and keeps only the latest state of a progress bar. */
  synchronized void add(String piece, @Nullable String lineId) {
    String line = piece;
    if (lineId != null && lineId.equals(lastLineId) && !text.isEmpty()) {
      int start = text.lastIndexOf("\n", text.length() - 2) + 1;
      line = text.substring(start, text.length() - 1) + piece;
      text.setLength(start);
    }
    lastLineId = lineId;
    // A return at the very end has not overwritten anything yet.
    int redrawn = line.stripTrailing().lastIndexOf('\r') + 1;
    text.append(line, redrawn, line.length()).append('\n');
    if (text.length() > 2 * KEPT_CHARACTERS) {
      text.delete(0, text.length() - KEPT_CHARACTERS);
    }
  }

  /** Records a new use, and drops the lines that the worker printed for another query. */
  synchronized void begin(Use next) {
    if (use != null && !use.queryId().equals(next.queryId())) {
      text.setLength(0);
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
