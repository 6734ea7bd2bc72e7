package dev.hearth.health;

import dev.hearth.common.Repeater;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.EngineStopping;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.connect.config.Connect;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.jspecify.annotations.Nullable;

/**
 * Expires idle sessions and abandoned queries, as a backstop for Spark's timers that do the same. A
 * single OutOfMemoryError, which any user's query can cause, silently cancels such a timer for
 * good.
 */
@Singleton
final class ConnectMaintenance {
  private static final Duration PAUSE = Duration.ofSeconds(25);

  private @Nullable Repeater timer;

  void start(@Observes EngineStarted event) {
    SparkConf conf = SparkEnv.get().conf();
    long idleMillis = (Long) conf.get(Connect.CONNECT_SESSION_MANAGER_DEFAULT_SESSION_TIMEOUT());
    long detachedMillis = (Long) conf.get(Connect.CONNECT_EXECUTE_MANAGER_DETACHED_TIMEOUT());
    SparkConnectService$ connect = SparkConnectService$.MODULE$;
    timer =
        new Repeater(
            "hearth-connect-maintenance",
            PAUSE,
            () -> {
              connect
                  .executionManager()
                  .periodicMaintenance(TimeUnit.MILLISECONDS.toNanos(detachedMillis));
              connect.sessionManager().periodicMaintenance(idleMillis);
            });
  }

  void stop(@Observes EngineStopping event) {
    if (timer != null) {
      timer.close();
    }
  }
}
