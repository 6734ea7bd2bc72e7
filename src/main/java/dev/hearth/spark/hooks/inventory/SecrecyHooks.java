package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;

/** Hooks that keep secrets out of errors, the log, the Spark UI and the event log. */
public final class SecrecyHooks {
  public static final Hook PROPAGATE_CONFS =
      new Hook(
          "org.apache.spark.sql.execution.SQLExecution$",
          "Object withSQLConfPropagated(SparkSession, Function0)",
          "values go to the event log and to every task as local properties");

  public static final Hook REDACT_TEXT =
      new Hook(
          "org.apache.spark.util.Utils$",
          "String redact(Option, String)",
          "a SET statement shows in the UI; a session could undo a redaction that is only a conf");

  public static final Hook REDACT_PAIRS =
      new Hook(
          "org.apache.spark.util.Utils$",
          "Seq redact(Regex, Seq)",
          "values show among a query's confs; a session could undo a redaction that is only a conf");

  public static final Hook QUERY_CONTEXT =
      new Hook(
          "org.apache.spark.sql.catalyst.trees.SQLQueryContext",
          "boolean isValid()",
          "an error quotes a SQL statement that holds a variable's value");

  public static final Hook READ_VARIABLE =
      new Hook(
          "org.apache.spark.internal.config.EnvProvider",
          "Option get(String)",
          "any session reads the password of a package index with ${env:NAME} in SQL");

  private SecrecyHooks() {}
}
