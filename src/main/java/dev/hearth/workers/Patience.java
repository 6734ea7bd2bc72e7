package dev.hearth.workers;

import java.time.Duration;

/** How long a start may wait, and what else ends the wait. */
final class Patience {
  /** The longest that anything blocks between two checks. */
  static final long SLICE_MILLIS = 25;

  private final Moment since;
  private final Duration limit;
  private final Runnable cancellation;

  /**
   * @param cancellation throws once the result is no longer wanted
   */
  Patience(Duration limit, Runnable cancellation) {
    this.since = Moment.now();
    this.limit = limit;
    this.cancellation = cancellation;
  }

  /** Throws if the wait is over. It never throws an IOException, so nothing retries after it. */
  void check() {
    cancellation.run();
    if (since.olderThan(limit)) {
      throw Failures.raise(
          ("The Python worker did not start within %d s (hearth.workers.start-timeout). "
                  + "Check what the session's variables make Python load.")
              .formatted(limit.toSeconds()));
    }
  }
}
