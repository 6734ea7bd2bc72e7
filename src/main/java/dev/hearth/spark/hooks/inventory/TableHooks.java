package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateMethod;

/** What keeps writes whole and reads fresh, beyond the session extensions. */
public final class TableHooks {
  private static final String DATA_SOURCE = "org.apache.spark.sql.execution.datasources.DataSource";
  private static final String COMMANDS = "org.apache.spark.sql.execution.command.";

  // A planner strategy could replace these four, but Java cannot extend Spark's nodes for commands.

  public static final Hook WRITE_FILES =
      new Hook(
          "org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand",
          "Seq run(SparkSession, SparkPlan)",
          "an overwrite deletes before it writes, and appends at once lose each other's rows");

  public static final Hook CREATE_TABLE_AS =
      new Hook(
          COMMANDS + "CreateDataSourceTableAsSelectCommand",
          "Seq run(SparkSession)",
          "a crash leaves a folder without a table, or a table without its partitions");

  public static final Hook SAVE_AS_TABLE =
      new Hook(
          COMMANDS + "SaveAsV1TableCommand",
          "Seq run(SparkSession)",
          "an overwrite drops the table before it computes the new rows");

  public static final Hook TRUNCATE =
      new Hook(
          COMMANDS + "TruncateTableCommand",
          "Seq run(SparkSession)",
          "a crash leaves some of the rows, and a read meanwhile finds some");

  public static final Hook LIST_FILES =
      new Hook(
          "org.apache.spark.sql.execution.datasources.InMemoryFileIndex",
          "void refresh0()",
          "a listing during a commit finds some of the old files and some of the new");

  public static final Hook LIST_GLOB =
      new Hook(
          DATA_SOURCE,
          "InMemoryFileIndex createInMemoryFileIndex(Seq)",
          "a glob that is expanded during a commit finds only some of its folders");

  public static final PrivateMethod EXPAND_GLOBS =
      new PrivateMethod(
          DATA_SOURCE, "Seq checkAndGlobPathIfNecessary(boolean, boolean)", LIST_GLOB.reason());

  public static final Hook CACHED_RELATION =
      new Hook(
          "org.apache.spark.sql.catalyst.catalog.SessionCatalog",
          "LogicalPlan getCachedTable(QualifiedTableName)",
          "a session keeps a table's old columns after another has replaced or altered it");

  public static final Hook REFRESH =
      new Hook(
          "org.apache.spark.sql.execution.datasources.LogicalRelation",
          "void refresh()",
          "REFRESH TABLE does not bring another tool's files into cached rows and reused DataFrames");

  public static final Hook INSERT_INTO =
      new Hook(
          "org.apache.spark.sql.classic.DataFrameWriter",
          "LogicalPlan insertIntoCommand(TableIdentifier)",
          "insertInto drops replaceWhere and partitionOverwriteMode, and overwrites the whole table");

  public static final Hook PREPARE_PIPELINE_TABLE =
      new Hook(
          "org.apache.spark.sql.pipelines.graph.DatasetManager$",
          "Table materializeTable(DataflowGraph, Table, boolean, PipelineUpdateContext)",
          "a pipeline empties its materialized views before it computes them");

  public static final Hook RUN_PIPELINE_FLOW =
      new Hook(
          "org.apache.spark.sql.pipelines.graph.BatchTableWrite",
          "Future executeInternal()",
          "a pipeline appends to a view that it has not emptied, with the variables of an earlier run");

  private TableHooks() {}
}
