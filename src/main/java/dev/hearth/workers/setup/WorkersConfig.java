package dev.hearth.workers.setup;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import jakarta.validation.constraints.Min;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.hibernate.validator.constraints.time.DurationMin;

/** The pool of Python workers. Each cap holds for one executor, and for the driver. */
@ConfigMapping(prefix = "hearth.workers")
public interface WorkersConfig {
  /** Whether workers are forked from a preloading process. Only Linux ever forks. */
  @WithDefault("true")
  boolean fork();

  /** How many idle workers are kept. Unset, it is twice the processors, and at least 16. */
  Optional<@Min(0) Integer> maxIdle();

  /** How many workers may exist, busy or idle. A further one waits. Unset, there is no cap. */
  Optional<@Min(4) Integer> maxCount();

  /**
   * How many fork servers are kept for sessions whose Python, packages, preloaded modules or
   * variables rule out the shared one.
   */
  @WithDefault("4")
  @Min(0)
  int maxForkServers();

  /** How long an unused worker is kept, or an unused fork server other than the shared one. */
  @WithDefault("5m")
  @DurationMin
  Duration idleTime();

  /** How long the shared fork server is kept when no task runs. The next task brings it back. */
  @WithDefault("1h")
  @DurationMin(seconds = 1)
  Duration sharedIdleTime();

  /** How long a worker may take to start before its task fails. */
  @WithDefault("60s")
  @DurationMin(seconds = 1)
  Duration startTimeout();

  /** The memory of a worker and its children above which it is killed. Unset, there is no cap. */
  Optional<MemorySize> maxMemory();

  /**
   * The free memory of the machine or container below which the largest worker is killed. Unset, it
   * is a tenth of the total, and 512M at most.
   */
  Optional<MemorySize> minFreeMemory();

  /** How much of what workers print reaches the log in ten seconds. The rest is counted. */
  @WithDefault("1M")
  MemorySize maxOutput();

  /** Modules that fork servers import besides PySpark, NumPy, pandas and PyArrow. */
  Optional<List<String>> preload();

  /**
   * Further variables that are read only when a process starts, so that a session that sets one
   * needs a fork server of its own. In a name, {@code *} stands for any text.
   */
  Optional<List<String>> startupVariables();
}
