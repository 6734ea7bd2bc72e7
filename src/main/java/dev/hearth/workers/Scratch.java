package dev.hearth.workers;

import java.nio.file.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;

/** Where this JVM may write. */
final class Scratch {
  private Scratch() {}

  static Path folder(SparkConf conf) {
    return Path.of(Utils.getLocalDir(conf)).toAbsolutePath();
  }
}
