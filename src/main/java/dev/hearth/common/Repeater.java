package dev.hearth.common;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a task on a background thread: at once, and then after each pause. Consecutive failures are
 * logged once. An error that no query can cause, such as a missing class, ends the process.
 */
public final class Repeater implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Repeater.class);

  public interface Chore {
    void run() throws Exception;
  }

  private final Semaphore nudges = new Semaphore(0);
  private volatile boolean closed;
  private boolean failing;

  public Repeater(String name, Duration pause, Chore chore) {
    Threads.startVital(name, () -> repeat(name, pause, chore));
  }

  /** Cuts the current pause short. */
  public void runSoon() {
    nudges.release();
  }

  @Override
  public void close() {
    closed = true;
    runSoon();
  }

  private void repeat(String name, Duration pause, Chore chore) {
    while (!closed) {
      try {
        attempt(name, chore);
        var unused = nudges.tryAcquire(pause.toNanos(), TimeUnit.NANOSECONDS);
        nudges.drainPermits();
      } catch (OutOfMemoryError e) {
        // Even logging and waiting need heap, which a query may have taken for a moment.
        LockSupport.parkNanos(pause.toNanos());
      } catch (InterruptedException e) {
        throw new IllegalStateException(name + " was interrupted", e);
      }
    }
  }

  private void attempt(String name, Chore chore) {
    try {
      chore.run();
      failing = false;
    } catch (Exception | OutOfMemoryError | StackOverflowError e) {
      if (!failing && !closed) {
        LOG.warn("{} failed, and will try again", name, e);
      }
      failing = true;
    }
  }
}
