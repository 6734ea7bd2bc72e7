package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;

/** Hooks that store a request's changes and keep a command from running twice. */
public final class DurableHooks {
  public static final Hook EXECUTE =
      new Hook(
          "org.apache.spark.sql.connect.execution.SparkConnectPlanExecution",
          "void handlePlan(ExecuteResponseObserver)",
          "a command is answered before its change is stored, and runs again when it is resent");

  public static final Hook COMMAND =
      new Hook(
          "org.apache.spark.sql.execution.QueryExecution$",
          "Tuple2 runCommand(SparkSession, LogicalPlan, String, boolean, Value, Option, Option)",
          "a write in SQL, in a script or inside a query's plan runs again when it is resent");

  private DurableHooks() {}
}
