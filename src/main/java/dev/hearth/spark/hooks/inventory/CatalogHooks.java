package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;

/** What the default catalog, and the owners of its tables, need of Spark. */
public final class CatalogHooks {
  public static final Hook NEW_CATALOG =
      new Hook(
          "org.apache.spark.sql.internal.SharedState$",
          "Object org$apache$spark$sql$internal$SharedState$$reflect(String, Object, Object, ClassTag, ClassTag)",
          "a restart forgets every table. Spark's setting names only its own two catalogs");

  public static final Hook EXECUTION_OR_FAILED_ANALYSIS =
      new Hook(
          "org.apache.spark.sql.execution.SQLExecution$",
          "Object withNewExecutionId0(QueryExecution, Option, Either)",
          "writes and drops leave no trace. A listener hears of them late, and under load not at all");

  public static final Hook NEW_STREAM =
      new Hook(
          "org.apache.spark.sql.classic.StreamingQueryManager",
          "StreamingQueryWrapper createQuery(Option, Option, Option, Dataset, Map, Table, OutputMode, boolean, boolean, Trigger, Clock, Option, Option)",
          "the audit log does not say where a stream writes, and any user can replace it");

  /** These are checked only where they apply, since their classes must not load elsewhere. */
  public static final class WhereUsed {
    public static final Hook HIVE_CLASS_LOADER =
        new Hook(
            "org.apache.spark.sql.hive.client.IsolatedClientLoader",
            "MutableURLClassLoader classLoader()",
            "under the Hive catalog, the one metastore client loads classes from every session's jars");

    public static final Hook DELTA_COMMIT =
        new Hook(
            "org.apache.spark.sql.delta.actions.CommitInfo$",
            "CommitInfo apply(Option, long, String, Option, Map, Map, Option, Option, Option, Option, Option, Option, Option, Option)",
            "a Delta table's history names no user");

    private WhereUsed() {}
  }

  private CatalogHooks() {}
}
