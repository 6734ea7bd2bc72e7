package dev.hearth.engine;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.nio.file.Path;
import java.time.Duration;
import org.hibernate.validator.constraints.time.DurationMin;

/** Where the server listens, what it writes to, and which Python it runs. */
@ConfigMapping(prefix = "hearth")
public interface ServerConfig {
  /** The address that the Connect and admin ports bind. */
  @WithDefault("127.0.0.1")
  String host();

  /** The port of Spark Connect. */
  @WithDefault("15002")
  @Min(1)
  @Max(65535)
  int connectPort();

  /** The port of the admin API, the console, health and metrics. */
  @WithDefault("8080")
  @Min(1)
  @Max(65535)
  int adminPort();

  /** The folder for what the running server writes. It is created if it is missing. */
  @WithDefault("data")
  Path dataDir();

  /** The workers' interpreter. It needs the PySpark of the engine's version. */
  @WithDefault("python3")
  String python();

  /** How long running queries get to finish after SIGTERM. */
  @WithName("shutdown.grace")
  @WithDefault("30s")
  @DurationMin
  Duration shutdownGrace();
}
