package dev.hearth.memory.setup;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.memory.guard.Guard;
import dev.hearth.memory.guard.MemoryPlugin;
import dev.hearth.memory.guard.PendingVerdicts;
import dev.hearth.memory.guard.UnsentBatches;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Starts the driver's guard, and has each executor start its own. */
@Singleton
final class MemorySetup implements SparkCustomizer {
  @Override
  public void customize(SparkSetup setup) {
    setup.append("spark.plugins", MemoryPlugin.class.getName());
    setup.append("spark.plugins", UnsentBatches.class.getName());
    // Otherwise a task that runs out of heap or of stack ends its JVM.
    setup.setDefault("spark.executor.killOnFatalError.depth", "0");
    // A batch is built whole and copied on its way, and a client that has gone leaves one behind.
    setup.setDefault("spark.connect.grpc.arrow.maxBatchSize", "16m");
  }

  @Produces
  @Singleton
  static Guard guard(MemoryBudget budget, MeterRegistry metrics) {
    Guard guard = new Guard(budget::totalBytes, budget::dropCaches);
    guard.start();
    FunctionCounter.builder("hearth.memory.alarms", guard, Guard::alarms)
        .description("Times that the server's heap looked full, and all queries were held")
        .register(metrics);
    Gauge.builder("hearth.memory.kept", budget::totalBytes)
        .description("The heap that sessions keep between their queries, as last measured")
        .baseUnit("bytes")
        .register(metrics);
    return guard;
  }

  static void close(@Disposes Guard guard) {
    guard.close();
  }

  @Produces
  @Singleton
  static PendingVerdicts verdicts() {
    return new PendingVerdicts();
  }
}
