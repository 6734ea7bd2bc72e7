package dev.hearth.observability;

import dev.hearth.common.ErrorCondition;
import dev.hearth.connect.cache.PlanCacheLookup;
import dev.hearth.session.RefusalRaised;
import dev.hearth.session.SessionDirectory;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/**
 * Sessions, refusals and the plan cache. Each series exists from the start, so that its first
 * increase shows in a rate, and no label holds a user, a session or a variable.
 */
@Singleton
@Startup
class SessionMetrics {
  private final Map<ErrorCondition, Counter> refusals = new EnumMap<>(ErrorCondition.class);
  private final Counter planCacheHits;
  private final Counter planCacheMisses;

  SessionMetrics(MeterRegistry registry, SessionDirectory directory) {
    Gauge.builder("hearth.sessions", directory::count)
        .description("Live Spark Connect sessions")
        .register(registry);
    for (ErrorCondition condition : ErrorCondition.OF_VARIABLES) {
      refusals.put(
          condition,
          Counter.builder("hearth.refusals")
              .description("Writes and queries refused for an invalid environment")
              .tag("condition", condition.name())
              .register(registry));
    }
    this.planCacheHits = planCacheLookups(registry, "hit");
    this.planCacheMisses = planCacheLookups(registry, "miss");
  }

  void onRefusal(@Observes RefusalRaised event) {
    Objects.requireNonNull(refusals.get(event.refusal().condition())).increment();
  }

  void onLookup(@Observes PlanCacheLookup event) {
    (event.hit() ? planCacheHits : planCacheMisses).increment();
  }

  private static Counter planCacheLookups(MeterRegistry registry, String result) {
    return Counter.builder("hearth.plan.cache.lookups")
        .description("Lookups in the sessions' plan caches")
        .tag("result", result)
        .register(registry);
  }
}
