package dev.hearth.workers;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.apache.spark.SparkConf;

/** The pool's settings as a JVM gets them. */
public final class WorkerConfs {
  public static final String PYTHON =
      System.getenv().getOrDefault("HEARTH_PYTHON", ".venv/bin/python");

  private WorkerConfs() {}

  /** No caps, and times that no test waits for, apart from these changes. */
  public static SparkConf with(Map<String, String> changes) {
    SparkConf conf = new SparkConf(false);
    Duration minute = Duration.ofMinutes(1);
    new WorkerSettings(
            PYTHON,
            true,
            OptionalInt.empty(),
            Integer.MAX_VALUE,
            4,
            minute,
            minute,
            minute,
            0,
            OptionalLong.of(0),
            1 << 20,
            List.of(),
            List.of(),
            false,
            List.of())
        .toConfs()
        .forEach(conf::set);
    changes.forEach((key, value) -> conf.set("spark.hearth.workers." + key, value));
    return conf;
  }
}
