package dev.hearth.access;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.List;
import java.util.Optional;

/** What users without the role trusted may do. Without authentication, nobody is confined. */
@ConfigMapping(prefix = "hearth.confinement")
public interface ConfinementConfig {
  /** Whether they are confined. Off, every user has all the powers of the server's account. */
  @WithDefault("true")
  boolean enabled();

  /** Further data sources that confined users may name, such as jdbc or kafka. */
  Optional<List<String>> extraFormats();

  /** Further confs and options that they may set. A name may end in {@code *}. */
  Optional<List<String>> extraConfs();

  /** Further variables of the server's that their workers inherit. A name may end in {@code *}. */
  Optional<List<String>> inheritedVariables();
}
