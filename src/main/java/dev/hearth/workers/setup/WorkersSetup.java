package dev.hearth.workers.setup;

import dev.hearth.access.Access;
import dev.hearth.access.ConfinementConfig;
import dev.hearth.common.SafeText;
import dev.hearth.common.StartFailure;
import dev.hearth.engine.ServerConfig;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.cluster.WorkersPlugin;
import io.quarkus.runtime.configuration.MemorySize;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds the worker pool to Spark, with its settings as confs that executors can read. */
@Singleton
final class WorkersSetup implements SparkCustomizer {
  private static final Logger LOG = LoggerFactory.getLogger(WorkersSetup.class);

  /** A worker that has imported pandas and PyArrow needs about this much. */
  private static final long LEAST_MEMORY_CAP = 128L << 20;

  /** Spark's settings for the daemon that the pool replaces, and what to use instead. */
  private static final Map<String, String> UNUSED =
      Map.of(
          "spark.python.daemon.module", "Name modules to import first in hearth.workers.preload",
          "spark.python.use.daemon", "Set hearth.workers.fork",
          "spark.python.factory.idleWorkerMaxPoolSize", "Set hearth.workers.max-idle",
          "spark.python.daemon.killWorkerOnFlushFailure", "A worker that cannot write always ends",
          "spark.python.task.killTimeout", "An interrupted task's worker is killed at once");

  private final ServerConfig server;
  private final WorkersConfig config;

  private final ConfinementConfig confinement;
  private final Access access;

  WorkersSetup(
      ServerConfig server, WorkersConfig config, ConfinementConfig confinement, Access access) {
    this.confinement = confinement;
    this.access = access;
    this.server = server;
    this.config = config;
  }

  @Override
  public void customize(SparkSetup setup) {
    new WorkerSettings(
            server.python(),
            config.fork(),
            config.maxIdle().map(OptionalInt::of).orElse(OptionalInt.empty()),
            config.maxCount().orElse(Integer.MAX_VALUE),
            config.maxForkServers(),
            config.idleTime(),
            config.sharedIdleTime(),
            config.startTimeout(),
            config.maxMemory().map(WorkersSetup::memoryCap).orElse(0L),
            config.minFreeMemory().stream().mapToLong(MemorySize::asLongValue).findAny(),
            config.maxOutput().asLongValue(),
            names(
                config.preload(),
                "workers.preload",
                "\\w+(\\.\\w+)*",
                "modules, such as sklearn.svm"),
            names(
                config.startupVariables(),
                "workers.startup-variables",
                "[\\w*]+",
                "names, such as CUDA_*"),
            access.isInForce(),
            names(
                confinement.inheritedVariables(),
                "confinement.inherited-variables",
                "\\w+\\*?",
                "names, such as CUDA_*"))
        .toConfs()
        .forEach(setup::set);
    setup.append("spark.plugins", WorkersPlugin.class.getName());
    UNUSED.forEach(
        (key, instead) -> {
          if (setup.get(key).isPresent()) {
            LOG.warn(
                "{} has no effect, because Hearth's pool replaces Spark's Python daemon. {}.",
                key,
                instead);
          }
        });
  }

  private static long memoryCap(MemorySize size) {
    if (size.asLongValue() < LEAST_MEMORY_CAP) {
      throw new StartFailure(
          "hearth.workers.max-memory is %d bytes, which no worker fits in. Set 128M or more, or unset it."
              .formatted(size.asLongValue()));
    }
    return size.asLongValue();
  }

  private static List<String> names(
      Optional<List<String>> setting, String key, String pattern, String expected) {
    List<String> names = setting.orElse(List.of()).stream().map(String::strip).toList();
    for (String name : names) {
      if (!name.matches(pattern)) {
        throw new StartFailure(
            "hearth.%s holds '%s'. Give it a comma-separated list of %s."
                .formatted(key, SafeText.name(name), expected));
      }
    }
    return names;
  }
}
