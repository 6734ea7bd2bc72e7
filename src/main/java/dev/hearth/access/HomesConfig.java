package dev.hearth.access;

import io.smallrye.config.ConfigMapping;
import java.nio.file.Path;
import java.util.Optional;

/** Users' own files. */
@ConfigMapping(prefix = "hearth.files")
public interface HomesConfig {
  /**
   * The folder of users' homes. Unset, it is "homes" in the data folder. Executors must see it
   * under the same path.
   */
  Optional<Path> homes();
}
