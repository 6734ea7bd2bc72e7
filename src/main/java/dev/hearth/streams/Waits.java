package dev.hearth.streams;

import dev.hearth.common.Polling;
import dev.hearth.spark.hooks.SparkErrors;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** Waits on a request's thread, which is interrupted when the request is cancelled. */
final class Waits {
  private Waits() {}

  static void until(BooleanSupplier condition) {
    var unused = until(Instant.MAX, condition);
  }

  /** Whether the condition held in time. An interrupt is thrown, as Spark's own waits do. */
  static boolean until(Instant deadline, BooleanSupplier condition) {
    return Polling.until(
        deadline,
        () -> {
          if (Thread.interrupted()) {
            throw SparkErrors.rethrow(new InterruptedException());
          }
          return condition.getAsBoolean();
        });
  }
}
