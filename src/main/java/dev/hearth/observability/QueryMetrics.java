package dev.hearth.observability;

import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.QueryHistory;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Locale;

/** Counts the queries that have ended. Each outcome's series exists from the start. */
@Singleton
@Startup
class QueryMetrics {
  QueryMetrics(MeterRegistry registry, QueryHistory history) {
    for (State outcome : List.of(State.FINISHED, State.FAILED, State.CANCELLED)) {
      FunctionCounter.builder("hearth.queries", history, all -> (double) all.endedAs(outcome))
          .description("Queries that have ended")
          .tag("outcome", outcome.name().toLowerCase(Locale.ROOT))
          .register(registry);
    }
  }
}
