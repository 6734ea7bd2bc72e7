package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;

/** What holds confined users to their grants, beyond the session extensions. */
public final class GrantHooks {
  private static final String CONTEXT = "org.apache.spark.sql.catalyst.analysis.AnalysisContext$";

  public static final Hook LOAD_TABLE =
      new Hook(
          "org.apache.spark.sql.connector.catalog.CatalogV2Util$",
          "Table getTable(CatalogPlugin, Identifier, Option, Option)",
          "errors and schemas name the columns of a table that was not granted. A rule comes too late");

  public static final Hook IN_VIEW =
      new Hook(
          CONTEXT,
          "Object withAnalysisContext(CatalogTable, Function0)",
          "a view's tables are looked up with its reader's rights");

  public static final Hook IN_FUNCTION =
      new Hook(
          CONTEXT,
          "Object withAnalysisContext(SQLFunction, Function0)",
          "a function's tables are looked up with its caller's rights");

  public static final Hook CALL_TABLE_FUNCTION =
      new Hook(
          "org.apache.spark.sql.catalyst.catalog.SessionCatalog",
          "LogicalPlan makeSQLTableFunctionPlan(String, SQLFunction, Seq, Seq)",
          "a subquery in a table function's arguments reads with the rights of the function's owner");

  public static final Hook SCAN =
      new Hook(
          "org.apache.spark.sql.execution.FileSourceScanExec",
          "RDD inputRDD()",
          "a hand-written log reads the rows that a view hides");

  public static final Hook DESCRIBE_SCAN =
      new Hook(SCAN.owner(), "Map metadata()", "a plan lists the partitions that a view hides");

  public static final Hook METRICS =
      new Hook(
          "org.apache.spark.sql.connect.utils.MetricGenerator$",
          "ExecutePlanResponse createMetricsResponse(SessionHolder, Dataset)",
          "a client counts the hidden rows that match its conditions, and so finds their values");

  public static final Hook GLOBAL_VIEWS =
      new Hook(
          "org.apache.spark.sql.internal.SharedState",
          "GlobalTempViewManager globalTempViewManager()",
          "anybody reads, replaces and drops another user's global temporary view");

  private GrantHooks() {}
}
