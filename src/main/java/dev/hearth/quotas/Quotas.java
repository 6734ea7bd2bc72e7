package dev.hearth.quotas;

import dev.hearth.common.ErrorCondition;
import dev.hearth.spark.hooks.SparkErrors;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.OptionalLong;

/** The quotas in force, for the features that enforce them. */
@Singleton
@Startup
public class Quotas {
  private final MeterRegistry meters;
  private volatile QuotaTable inForce = QuotaTable.EMPTY;

  public Quotas(MeterRegistry meters) {
    this.meters = meters;
    // A counter that first appears at one shows no increase.
    for (Quota quota : Quota.values()) {
      timesExceeded(quota);
      Gauge.builder("hearth.quota.default", () -> inForce.defaultOrInfinity(quota))
          .description("The quota of a user who has none of their own")
          .tag("quota", quota.jsonName())
          .register(meters);
    }
  }

  /** The bound for this user, or empty if there is none. It takes no lock. */
  public OptionalLong valueFor(Quota quota, String userId) {
    return inForce.valueFor(quota, userId);
  }

  /** Counts that the user has passed the quota, and returns the Spark error that says so. */
  public Exception exceeded(Quota quota, String userId) {
    timesExceeded(quota).increment();
    OptionalLong bound = valueFor(quota, userId);
    String value = bound.isPresent() ? Long.toString(bound.getAsLong()) : "lifted by now";
    return SparkErrors.of(
        ErrorCondition.QUOTA_EXCEEDED,
        quota.explain(value),
        Map.of("quota", quota.jsonName(), "value", value));
  }

  /** Replaces the quotas in force. */
  public void enforce(QuotaTable table) {
    inForce = table;
  }

  private Counter timesExceeded(Quota quota) {
    return Counter.builder("hearth.quota.exceeded")
        .description("Queries, sessions, streams and uploads that a quota stopped")
        .tag("quota", quota.jsonName())
        .register(meters);
  }
}
