package dev.hearth.queries;

import io.quarkus.runtime.configuration.MemorySize;
import java.math.BigInteger;
import java.time.Duration;

/** The history's settings for a test, with the smallest cap. */
public record Settings(boolean enabled, Duration retention, MemorySize maxDisk)
    implements QueriesConfig {
  public static final long CAP = 8 << 20;

  public static Settings on() {
    return new Settings(true, Duration.ofDays(30), new MemorySize(BigInteger.valueOf(CAP)));
  }

  static Settings off() {
    return new Settings(false, on().retention, on().maxDisk);
  }

  public QueryHistory emptyHistory() {
    return new QueryHistory(new UsageByUser(), this);
  }
}
