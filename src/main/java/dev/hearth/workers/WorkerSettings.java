package dev.hearth.workers;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.apache.spark.SparkConf;

/**
 * The pool's settings. They reach executors as Spark confs.
 *
 * @param python the driver's interpreter
 * @param maxIdle empty to derive the cap from the JVM's processors
 * @param maxCount {@link Integer#MAX_VALUE} for no cap
 * @param maxMemoryBytes 0 for no cap
 * @param minFreeMemoryBytes empty to derive the reserve from the machine's memory
 * @param maxOutputBytes how much printed output may reach the log in ten seconds
 * @param mostlyConfined whether to keep a fork server ready for confined users, or for the others
 * @param inheritedVariables what confined workers inherit besides the harmless variables
 */
public record WorkerSettings(
    String python,
    boolean fork,
    OptionalInt maxIdle,
    int maxCount,
    int maxForkServers,
    Duration idleTime,
    Duration sharedIdleTime,
    Duration startTimeout,
    long maxMemoryBytes,
    OptionalLong minFreeMemoryBytes,
    long maxOutputBytes,
    List<String> preload,
    List<String> startupVariables,
    boolean mostlyConfined,
    List<String> inheritedVariables) {
  private static final String PREFIX = "spark.hearth.workers.";
  private static final int LEAST_DEFAULT_CAP = 16;

  public WorkerSettings {
    preload = List.copyOf(preload);
    startupVariables = List.copyOf(startupVariables);
    inheritedVariables = List.copyOf(inheritedVariables);
  }

  /** The confs that {@link #from} reads. */
  public Map<String, String> toConfs() {
    return Map.ofEntries(
        conf("python", python),
        conf("fork", fork),
        conf("maxIdle", maxIdle.orElse(-1)),
        conf("maxCount", maxCount),
        conf("maxForkServers", maxForkServers),
        conf("idleTime", idleTime),
        conf("sharedIdleTime", sharedIdleTime),
        conf("startTimeout", startTimeout),
        conf("maxMemoryBytes", maxMemoryBytes),
        conf("minFreeMemoryBytes", minFreeMemoryBytes.orElse(-1)),
        conf("maxOutputBytes", maxOutputBytes),
        conf("preload", String.join(",", preload)),
        conf("startupVariables", String.join(",", startupVariables)),
        conf("mostlyConfined", mostlyConfined),
        conf("inheritedVariables", String.join(",", inheritedVariables)));
  }

  public static WorkerSettings from(SparkConf conf) {
    int maxIdle = Integer.parseInt(conf.get(PREFIX + "maxIdle"));
    long minFree = Long.parseLong(conf.get(PREFIX + "minFreeMemoryBytes"));
    return new WorkerSettings(
        conf.get(PREFIX + "python"),
        Boolean.parseBoolean(conf.get(PREFIX + "fork")),
        maxIdle < 0 ? OptionalInt.empty() : OptionalInt.of(maxIdle),
        Integer.parseInt(conf.get(PREFIX + "maxCount")),
        Integer.parseInt(conf.get(PREFIX + "maxForkServers")),
        Duration.parse(conf.get(PREFIX + "idleTime")),
        Duration.parse(conf.get(PREFIX + "sharedIdleTime")),
        Duration.parse(conf.get(PREFIX + "startTimeout")),
        Long.parseLong(conf.get(PREFIX + "maxMemoryBytes")),
        minFree < 0 ? OptionalLong.empty() : OptionalLong.of(minFree),
        Long.parseLong(conf.get(PREFIX + "maxOutputBytes")),
        split(conf.get(PREFIX + "preload")),
        split(conf.get(PREFIX + "startupVariables")),
        Boolean.parseBoolean(conf.get(PREFIX + "mostlyConfined")),
        split(conf.get(PREFIX + "inheritedVariables")));
  }

  public int idleCap() {
    int processors = Runtime.getRuntime().availableProcessors();
    return maxIdle.orElse(Math.max(LEAST_DEFAULT_CAP, 2 * processors));
  }

  /**
   * Only Linux forks. On macOS, the system libraries that preloaded modules use do not survive a
   * fork.
   */
  public boolean forks() {
    return fork && System.getProperty("os.name").equals("Linux");
  }

  private static Map.Entry<String, String> conf(String name, Object value) {
    return Map.entry(PREFIX + name, value.toString());
  }

  private static List<String> split(String list) {
    return list.isEmpty() ? List.of() : List.of(list.split(",", -1));
  }
}
