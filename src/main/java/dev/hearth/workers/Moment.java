package dev.hearth.workers;

import java.time.Duration;

/** A reading of the monotonic clock. */
record Moment(long nanos) {
  static Moment now() {
    return new Moment(System.nanoTime());
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - nanos);
  }

  boolean olderThan(Duration age) {
    return elapsed().compareTo(age) >= 0;
  }

  boolean isAfter(Moment other) {
    return nanos - other.nanos > 0;
  }
}
