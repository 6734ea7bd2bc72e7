package dev.hearth.health;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.hearth.common.Threads;
import dev.hearth.engine.Engine;
import grpc.health.v1.HealthOuterClass.HealthCheckResponse.ServingStatus;
import io.quarkus.grpc.runtime.health.GrpcHealthStorage;
import io.quarkus.runtime.Quarkus;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.util.ShutdownHookManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends a server that can no longer run queries, so that whatever started it starts another. */
@Singleton
final class FatalExit {
  private static final Logger LOG = LoggerFactory.getLogger(FatalExit.class);
  private static final int EXIT_STATUS = 70;
  private static final Duration EXIT_LIMIT = Duration.ofSeconds(15);

  /** Looked up late, because the engine is made after its customizers, which need this. */
  private final Provider<Engine> engine;

  private final GrpcHealthStorage adminHealth;
  private final AtomicReference<@Nullable String> reason = new AtomicReference<>();

  FatalExit(Provider<Engine> engine, GrpcHealthStorage adminHealth) {
    this.engine = engine;
    this.adminHealth = adminHealth;
  }

  Optional<String> reason() {
    return Optional.ofNullable(reason.get());
  }

  /** Starts the exit in the background. Does nothing while the server is stopping anyway. */
  void begin(String why) {
    if (engine.get().state() == Engine.State.STOPPED
        || ShutdownHookManager.inShutdown()
        || !reason.compareAndSet(null, why)) {
      return;
    }
    try {
      LOG.error("The server cannot run queries, because {}. Exiting.", why);
      Threads.start("hearth-exit-limit", FatalExit::haltAtTheLimit);
      Threads.start("hearth-exit", this::exit);
    } catch (OutOfMemoryError e) {
      Runtime.getRuntime().halt(EXIT_STATUS);
    }
  }

  private void exit() {
    try {
      for (String service : List.copyOf(adminHealth.getStatuses().keySet())) {
        adminHealth.setStatus(service, ServingStatus.NOT_SERVING);
      }
      engine.get().drain(Duration.ZERO);
      engine.get().stop();
    } finally {
      Quarkus.asyncExit(EXIT_STATUS);
    }
  }

  /** Halts the JVM if the orderly exit hangs, as when Spark waits for the thread that died. */
  private static void haltAtTheLimit() {
    try {
      Uninterruptibles.sleepUninterruptibly(EXIT_LIMIT);
      LOG.error("Spark did not stop within {} s. Halting.", EXIT_LIMIT.toSeconds());
    } finally {
      Runtime.getRuntime().halt(EXIT_STATUS);
    }
  }
}
