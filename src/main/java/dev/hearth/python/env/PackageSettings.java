package dev.hearth.python.env;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operator's settings. Executors ask the driver for them, because an index's address may hold a
 * password, and sessions can read Spark's confs.
 *
 * @param indexes empty for those of the machine
 * @param channel where interpreters are fetched, or null if none are
 * @param executorFolder null for a folder in the executor's home
 */
public record PackageSettings(
    boolean enabled,
    List<String> indexes,
    boolean allowSourceBuilds,
    boolean allowUrls,
    @Nullable String channel,
    Duration timeLimit,
    long maxDiskBytes,
    @Nullable String executorFolder)
    implements Serializable {
  public PackageSettings {
    indexes = List.copyOf(indexes);
  }

  @Override
  public String toString() {
    return "PackageSettings";
  }
}
