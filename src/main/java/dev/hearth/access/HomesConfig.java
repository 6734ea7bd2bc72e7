package dev.hearth.access;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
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

  /** The largest file that PUT /files or copyFromLocalToFs may bring. */
  @WithDefault("100G")
  MemorySize maxFileSize();
}
