package dev.hearth.workers;

import dev.hearth.common.Stopwatch;
import java.time.Duration;

/** How long a start may wait, and what else ends the wait. */
public final class Deadline {
  /** The longest that anything blocks between two checks. */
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

  /** Throws if the wait is over. It never throws an IOException, so nothing retries after it. */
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
