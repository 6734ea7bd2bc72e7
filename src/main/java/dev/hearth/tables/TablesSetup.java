package dev.hearth.tables;

import dev.hearth.commit.Commits;
import dev.hearth.commit.DiskReserve;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.ServerConfig;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.tables.staging.StreamProtocol;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.apache.spark.sql.classic.SparkSession;

/** Joins this package to Spark, and settles what the last run has left before any query runs. */
@Singleton
final class TablesSetup implements SparkCustomizer {
  @Override
  public void customize(SparkSetup setup) {
    setup.append("spark.sql.extensions", TableExtensions.class.getName());
    setup.setDefault("spark.sql.streaming.commitProtocolClass", StreamProtocol.class.getName());
  }

  @Produces
  @Singleton
  static Commits commits(ServerConfig config) {
    return new Commits(
        config.dataDir().toAbsolutePath().resolve("commits"),
        () -> SparkSession.active().sharedState().externalCatalog().unwrapped(),
        () -> SparkSession.active().sessionState().newHadoopConf());
  }

  @Produces
  @Singleton
  static DiskReserve reserve(ServerConfig config) {
    return new DiskReserve(config.dataDir().toAbsolutePath().toFile());
  }

  void recover(@Observes @Priority(10) EngineStarted event, Commits commits)
      throws InterruptedException {
    commits.recover();
  }
}
