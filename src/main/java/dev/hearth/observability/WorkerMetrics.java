package dev.hearth.observability;

import dev.hearth.workers.StartPath;
import dev.hearth.workers.WorkerStart;
import dev.hearth.workers.WorkerState;
import dev.hearth.workers.cluster.DriverWorkers;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;

/** The Python workers of all executors together. */
@Singleton
@Startup
class WorkerMetrics {
  // From a fork to an interpreter that imports a large library on a busy machine.
  private static final long[] START_BUCKET_MILLIS = {5, 10, 25, 50, 100, 250, 1000, 2500, 10_000};

  private final Map<StartPath, Timer> starts = new EnumMap<>(StartPath.class);

  WorkerMetrics(MeterRegistry registry, DriverWorkers workers) {
    for (WorkerState state : WorkerState.values()) {
      Gauge.builder("hearth.workers", () -> count(workers, state))
          .description("Python workers")
          .tag("state", label(state))
          .register(registry);
    }
    for (StartPath path : StartPath.values()) {
      starts.put(
          path,
          Timer.builder("hearth.worker.start")
              .description("The time that a Python worker took to start")
              .tag("path", label(path))
              .serviceLevelObjectives(
                  LongStream.of(START_BUCKET_MILLIS)
                      .mapToObj(Duration::ofMillis)
                      .toArray(Duration[]::new))
              .register(registry));
    }
  }

  void onStart(@Observes WorkerStart start) {
    Objects.requireNonNull(starts.get(start.path())).record(start.time());
  }

  private static long count(DriverWorkers workers, WorkerState state) {
    return workers.reports().stream()
        .flatMap(executor -> executor.workers().stream())
        .filter(worker -> worker.state() == state)
        .filter(worker -> worker.session() == null || !worker.session().isInternal())
        .count();
  }

  private static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
