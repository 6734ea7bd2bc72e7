package dev.hearth.delta;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;

/** Delta Lake. */
@ConfigMapping(prefix = "hearth.delta")
public interface DeltaConfig {
  /** Whether Delta is loaded, and is the default format. {@code --delta} sets it. */
  @WithDefault("false")
  boolean enabled();
}
