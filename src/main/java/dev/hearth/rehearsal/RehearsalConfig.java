package dev.hearth.rehearsal;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import org.hibernate.validator.constraints.time.DurationMin;

/** How the server prepares itself for its first queries. */
@ConfigMapping(prefix = "hearth.rehearsal")
public interface RehearsalConfig {
  /** How much idle time the server spends on it after a start. 0 turns it off. */
  @WithDefault("40s")
  @DurationMin
  Duration time();
}
