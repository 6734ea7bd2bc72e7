package dev.hearth.durable;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.Optional;

/** Whether sessions outlive the server, and under which key. */
@ConfigMapping(prefix = "hearth.sessions")
public interface DurableConfig {
  /** False stores nothing, and removes the sessions that an earlier run stored. */
  @WithDefault("true")
  boolean durable();

  /** The file with the key of the stored values. By default one is made beside the store. */
  Optional<Path> keyFile();
}
