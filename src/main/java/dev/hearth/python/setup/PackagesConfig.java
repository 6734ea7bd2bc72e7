package dev.hearth.python.setup;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.hibernate.validator.constraints.time.DurationMin;

/** The packages and interpreters that sessions may have installed. */
@ConfigMapping(prefix = "hearth.packages")
public interface PackagesConfig {
  /** Whether sessions get their own packages and their client's version of Python. */
  @WithDefault("true")
  boolean enabled();

  /**
   * The URLs of the package indexes. A package comes from the first that has it. Unset, each
   * machine's own settings for uv or pip decide.
   */
  Optional<List<String>> indexes();

  /**
   * Whether a package without a wheel is built from its source, which runs its code. Never for a
   * confined user.
   */
  @WithDefault("false")
  boolean allowSourceBuilds();

  /** Whether a session that is not confined may name a package by its URL. */
  @WithDefault("false")
  boolean allowUrls();

  /** Whether an interpreter that the machine lacks is fetched. */
  @WithDefault("true")
  boolean fetchInterpreters();

  /** The conda channel that interpreters come from, by its name or its URL. */
  @WithDefault("conda-forge")
  String interpreterChannel();

  /** How long resolving a set may take, and then how long installing it may. */
  @WithDefault("10m")
  @DurationMin(seconds = 1)
  Duration buildTimeout();

  /** The cap on environments, fetched interpreters and cached wheels, on each executor too. */
  @WithDefault("20G")
  MemorySize maxDisk();

  /** Where executors keep their environments. Unset, it is .cache/hearth/python in their home. */
  Optional<String> executorDir();
}
