package dev.hearth.workers;

import dev.hearth.common.Stopwatch;
import java.time.Duration;

/** The time limit of a worker's start, together with a check for cancellation. */
public final class Deadline {
  /** The longest that a caller should block between two calls of {@link #check}. */
  public static final long SLICE_MILLIS = 25;

  private final Stopwatch since;
  private final Duration limit;
  private final Runnable cancellation;

  /**
   * @param cancellation throws once the result is no longer wanted
   */
  public Deadline(Duration limit, Runnable cancellation) {
    this.since = Stopwatch.start();
    this.limit = limit;
    this.cancellation = cancellation;
  }

  /**
   * Throws on timeout or cancellation. The error is never an IOException, which callers would
   * retry.
   */
  public void check() {
    cancellation.run();
    if (since.hasRun(limit)) {
      throw Failures.raise(
          ("The Python worker did not start within %d s (hearth.workers.start-timeout). "
                  + "Check what the session's variables and preloaded modules make Python load.")
              .formatted(limit.toSeconds()));
    }
  }
}
