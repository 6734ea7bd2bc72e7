package dev.hearth.health;

import dev.hearth.common.Repeater;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.EngineStopping;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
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
 * Expires idle sessions and abandoned queries, and keeps sessions with running streams alive, as a
 * backstop for Spark's three timers that do the same. A single OutOfMemoryError, which any user's
 * query can cause, silently cancels such a timer for good.
 */
@Singleton
final class ConnectMaintenance {
  private static final Duration PAUSE = Duration.ofSeconds(25);

  private final Sessions sessions;
  private @Nullable Repeater timer;

  ConnectMaintenance(Sessions sessions) {
    this.sessions = sessions;
  }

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
              sessions.all().forEach(ConnectMaintenance::keepAliveIfStreaming);
              connect.sessionManager().periodicMaintenance(idleMillis);
            });
  }

  void stop(@Observes EngineStopping event) {
    if (timer != null) {
      timer.close();
    }
  }

  private static void keepAliveIfStreaming(Session session) {
    if (session.holder().session().streams().active().length > 0) {
      session.holder().updateAccessTime();
    }
  }
}
