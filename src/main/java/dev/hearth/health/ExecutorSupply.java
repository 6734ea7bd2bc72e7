package dev.hearth.health;

import dev.hearth.common.Repeater;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.EngineStopping;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps failed executors from ending the server, and makes the server unready when it has had no
 * executor for a while.
 */
@Singleton
final class ExecutorSupply implements SparkCustomizer {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorSupply.class);

  /** Long enough for a cluster to start an executor, or to replace one. */
  private static final int PATIENCE_SECONDS = 30;

  private final Event<ExecutorsMissing> changes;
  private volatile boolean missing;
  private int secondsWithout;
  private @Nullable Repeater counter;

  ExecutorSupply(Event<ExecutorsMissing> changes) {
    this.changes = changes;
  }

  @Override
  public void customize(SparkSetup setup) {
    if (setup.get("spark.master").orElse("").startsWith("k8s://")) {
      // Spark counts failures over the server's whole life, and exits after a handful.
      setup.setDefault("spark.executor.maxNumFailures", Integer.toString(Integer.MAX_VALUE));
      // After one out-of-memory kill, every later executor would run one task at a time.
      setup.setDefault("spark.kubernetes.allocation.recoveryMode.enabled", "false");
    }
  }

  Optional<String> shortage() {
    return missing ? Optional.of("there is no executor") : Optional.empty();
  }

  void start(@Observes EngineStarted event) {
    SparkContext context = SparkContext.getOrCreate();
    // Under dynamic allocation an idle server has no executor, and only a query brings one.
    if (!context.isLocal() && !Utils.isDynamicAllocationEnabled(context.conf())) {
      counter =
          new Repeater(
              "hearth-executor-count",
              Duration.ofSeconds(1),
              () -> note(context.getExecutorIds().nonEmpty()));
    }
  }

  void stop(@Observes EngineStopping event) {
    if (counter != null) {
      counter.close();
    }
  }

  /** Called once a second. */
  void note(boolean hasExecutor) {
    secondsWithout = hasExecutor ? 0 : secondsWithout + 1;
    if (missing != (secondsWithout > PATIENCE_SECONDS)) {
      missing = !missing;
      if (missing) {
        LOG.warn(
            "No executor for {} s, so the server is unready until one joins", PATIENCE_SECONDS);
      } else {
        LOG.info("An executor has joined, so the server is ready again");
      }
      changes.fire(new ExecutorsMissing(missing));
    }
  }
}
