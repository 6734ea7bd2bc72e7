package dev.hearth.queries;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import org.hibernate.validator.constraints.time.DurationMax;
import org.hibernate.validator.constraints.time.DurationMin;

/** What the server remembers of queries. */
@ConfigMapping(prefix = "hearth.queries")
public interface QueriesConfig {
  /** Whether queries are listed and counted, and sessions' output is kept. */
  @WithDefault("true")
  boolean enabled();

  /** How long a query stays in the history after its end. */
  @WithDefault("30d")
  @DurationMin(seconds = 1)
  @DurationMax(days = 36_500)
  Duration retention();

  /** The most disk that the history takes. The oldest queries make room. */
  @WithDefault("1G")
  MemorySize maxDisk();
}
