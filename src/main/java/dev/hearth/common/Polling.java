package dev.hearth.common;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** Waits for a condition by polling, for Spark state that has no listener. */
public final class Polling {
  private static final Duration INTERVAL = Duration.ofMillis(50);

  private Polling() {}

  /** Whether the condition held before the deadline passed. */
  public static boolean until(Instant deadline, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (!Instant.now().isBefore(deadline)) {
        return false;
      }
      Uninterruptibles.sleepUninterruptibly(INTERVAL);
    }
    return true;
  }
}
