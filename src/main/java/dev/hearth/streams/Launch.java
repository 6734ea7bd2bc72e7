package dev.hearth.streams;

import dev.hearth.spark.hooks.SparkErrors;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The start of one run, on a thread of its own. It can be given up until Spark begins to start the
 * stream's thread. An interrupt after that would leave the stream running, with nobody to stop it.
 */
final class Launch {
  private static final ThreadLocal<@Nullable Launch> CURRENT = new ThreadLocal<>();

  private final KeptStream stream;
  private final Runnable whenPlanned;
  private boolean interruptible = true;

  /**
   * @param whenPlanned runs once the packages are there and the query has been analyzed
   */
  Launch(KeptStream stream, Runnable whenPlanned) {
    this.stream = stream;
    this.whenPlanned = whenPlanned;
  }

  static Optional<Launch> ofThisThread() {
    return Optional.ofNullable(CURRENT.get());
  }

  void takeThisThread() {
    CURRENT.set(this);
  }

  KeptStream stream() {
    return stream;
  }

  /** The last step before Spark starts the stream. */
  void commit() {
    whenPlanned.run();
    synchronized (this) {
      if (!interruptible || !stream.isWanted()) {
        throw SparkErrors.rethrow(new InterruptedException("The stream's start was given up."));
      }
      interruptible = false;
    }
  }

  synchronized void giveUp(Thread thread) {
    if (interruptible) {
      interruptible = false;
      thread.interrupt();
    }
  }
}
