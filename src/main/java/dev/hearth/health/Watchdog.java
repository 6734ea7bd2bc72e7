package dev.hearth.health;

import dev.hearth.common.Repeater;
import dev.hearth.common.SafeText;
import dev.hearth.common.Threads;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.EngineStopping;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices that something that the server needs has died. */
@Singleton
final class Watchdog implements SparkCustomizer {
  private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
  private static final Duration PAUSE = Duration.ofMillis(250);

  private final Breakdown breakdown;
  private @Nullable Repeater patrol;

  Watchdog(Breakdown breakdown) {
    this.breakdown = breakdown;
  }

  @Override
  public void customize(SparkSetup setup) {
    Thread.setDefaultUncaughtExceptionHandler(this::threadDied);
  }

  void start(@Observes EngineStarted event) {
    Vitals vitals = new Vitals(SparkContext.getOrCreate());
    patrol =
        new Repeater("hearth-watchdog", PAUSE, () -> vitals.failure().ifPresent(breakdown::begin));
  }

  void stop(@Observes @Priority(0) EngineStopping event) {
    if (patrol != null) {
      patrol.close();
    }
  }

  private void threadDied(Thread thread, Throwable error) {
    try {
      LOG.error("The thread '{}' has died", SafeText.escape(thread.getName()), error);
    } finally {
      if (Threads.isVital(thread)) {
        breakdown.begin("the thread '%s' has died".formatted(thread.getName()));
      }
    }
  }
}
