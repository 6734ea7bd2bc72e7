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

/** Ends the server when Spark stops, or when a thread that the server needs dies. */
@Singleton
final class Watchdog implements SparkCustomizer {
  private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
  private static final Duration PAUSE = Duration.ofMillis(250);

  private final FatalExit fatalExit;
  private @Nullable Repeater patrol;

  Watchdog(FatalExit fatalExit) {
    this.fatalExit = fatalExit;
  }

  @Override
  public void customize(SparkSetup setup) {
    Thread.setDefaultUncaughtExceptionHandler(this::threadDied);
  }

  void start(@Observes EngineStarted event) {
    EssentialThreads threads = new EssentialThreads(SparkContext.getOrCreate());
    patrol =
        new Repeater("hearth-watchdog", PAUSE, () -> threads.failure().ifPresent(fatalExit::begin));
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
        fatalExit.begin("the thread '%s' has died".formatted(thread.getName()));
      }
    }
  }
}
