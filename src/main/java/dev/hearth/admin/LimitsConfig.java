package dev.hearth.admin;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;

/**
 * The bounds on each session's variables. They are inclusive, and zero admits no variable. A limit
 * that was changed through the admin API beats the one here until you reset the limits.
 */
@ConfigMapping(prefix = "hearth.limits")
public interface LimitsConfig {
  /** How many variables a session may hold. */
  @WithDefault("100")
  int maxVariables();

  /** How many characters a variable's name may have. */
  @WithDefault("512")
  int maxNameLength();

  /** How many bytes all of a session's names and values may take together, as UTF-8. */
  @WithDefault("131072")
  long maxTotalSizeBytes();
}
