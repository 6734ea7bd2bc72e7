package dev.hearth.engine;

import dev.hearth.spark.CorePlugin;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import org.apache.spark.util.Utils;

/** Keeps Spark's files in the data folder, and its own ports off the network where it can. */
@Singleton
final class SparkDefaults {
  private static final String LOOPBACK = "127.0.0.1";

  private final Path data;

  SparkDefaults(ServerConfig config) {
    data = config.dataDir().toAbsolutePath().normalize();
  }

  void applyTo(SparkSetup setup) {
    setup.setDefault("spark.master", "local[*]");
    setup.setDefault("spark.app.name", "Hearth");
    setup.setDefault("spark.local.dir", data.resolve("scratch").toString());
    setup.setDefault("spark.sql.warehouse.dir", data.resolve("warehouse").toString());
    System.getProperties().putIfAbsent("derby.system.home", data.resolve("metastore").toString());
    if (setup.isLocal()) {
      setup.set("spark.driver.bindAddress", LOOPBACK);
      setup.set("spark.driver.host", LOOPBACK);
      // Each stage's broadcast zeroes a whole block, and large blocks only pay across a network.
      // At Spark's 4m, a repeated one-row UDF takes 50.1 ms instead of 48.2 (medians of 96 runs).
      setup.setDefault("spark.broadcast.blockSize", "256k");
      // Spark would otherwise look this machine's name up, which can be slow, and warn about it.
      Utils.setCustomHostname(LOOPBACK);
    }

    setup.append("spark.plugins", CorePlugin.class.getName());

    // Keeps each session's artifacts from the others, as Spark's own Connect server does.
    setup.set("spark.sql.artifact.isolation.enabled", "true");
    setup.set("spark.sql.artifact.isolation.alwaysApplyClassloader", "true");

    // Spark's own listener serves only the callbacks of streaming workers.
    setup.set("spark.connect.grpc.binding.address", LOOPBACK);
    setup.set("spark.connect.grpc.binding.port", "0");
  }
}
