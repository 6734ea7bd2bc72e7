package dev.hearth.workers.pool;

import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.inventory.WorkerHooks;
import java.util.Map;
import org.apache.spark.JobArtifactSet;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.internal.SQLConf;
import scala.Tuple2;

/**
 * Keeps sessions out of the lookup of installed Python data sources. Spark runs that lookup once,
 * inside whichever request comes first, and offers the result to every session.
 */
public final class DataSourceLookup {

  private DataSourceLookup() {}

  public static Map<Hook, Handler> handlers(SparkContext spark, String python) {
    return Map.of(
        WorkerHooks.DEFAULT_INTERPRETER, call -> python,
        WorkerHooks.LOOK_UP_DATA_SOURCES, call -> outsideSession(spark, call));
  }

  private static Object outsideSession(SparkContext spark, Call call) {
    SQLConf serverConfs = new SQLConf();
    for (Tuple2<String, String> entry : spark.getConf().getAll()) {
      serverConfs.setConfString(entry._1(), entry._2());
    }
    String snapshot = spark.getLocalProperty(Snapshot.LOCAL_PROPERTY);
    spark.setLocalProperty(Snapshot.LOCAL_PROPERTY, null);
    try {
      return SQLConf.withExistingConf(
          serverConfs, () -> JobArtifactSet.withActiveJobArtifactState(null, call::proceed));
    } finally {
      spark.setLocalProperty(Snapshot.LOCAL_PROPERTY, snapshot);
    }
  }
}
