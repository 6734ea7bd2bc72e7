package dev.hearth.queries;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;

/** What the server remembers of queries. */
@ConfigMapping(prefix = "hearth.queries")
public interface QueriesConfig {
  /** Whether queries are listed and counted, and sessions' output is kept. */
  @WithDefault("true")
  boolean enabled();
}
