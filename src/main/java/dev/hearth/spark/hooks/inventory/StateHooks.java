package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateField;
import dev.hearth.spark.hooks.PrivateMethod;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.catalog.VariableDefinition;
import org.apache.spark.sql.classic.StreamingQueryManager;
import org.apache.spark.sql.execution.datasources.v2.python.UserDefinedPythonDataSource;
import org.apache.spark.sql.internal.SessionState;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Access to the session state that Spark keeps private, to store and restore it. */
public final class StateHooks {
  private static final String STATE = "org.apache.spark.sql.internal.SessionState";
  private static final String PLANNER = "org.apache.spark.sql.connect.planner.SparkConnectPlanner";
  private static final String CATALOGS =
      "org.apache.spark.sql.connector.catalog.DefaultCatalogManager";
  private static final String NO_FUNCTIONS = "a restart loses registered functions";
  private static final String NO_SOURCES = "a restart loses registered data sources";
  private static final String NO_NAMESPACE =
      "the current catalog and database cannot be kept without opening the metastore";

  public static final PrivateField<@Nullable SessionCatalog> CATALOG =
      new PrivateField<>(
          STATE,
          "SessionCatalog catalog",
          "storing a session makes its catalog, which then misses the file system confs set later");

  public static final PrivateField<@Nullable Analyzer> ANALYZER =
      new PrivateField<>(STATE, "Analyzer analyzer", CATALOG.reason());

  public static final PrivateField<@Nullable StreamingQueryManager> STREAM_MANAGER =
      new PrivateField<>(
          STATE,
          "StreamingQueryManager streamingQueryManager",
          "storing a session gives it a query manager, and a listener on the context's bus");

  public static final PrivateField<Option<SessionState>> PARENT =
      new PrivateField<>(
          "org.apache.spark.sql.classic.SparkSession",
          "Option parentSessionState",
          "a restart loses what a clone has inherited");

  public static final PrivateField<Option<String>> CURRENT_CATALOG =
      new PrivateField<>(CATALOGS, "Option _currentCatalogName", NO_NAMESPACE);

  public static final PrivateMethod SET_CURRENT_CATALOG =
      new PrivateMethod(CATALOGS, "void _currentCatalogName_$eq(Option)", NO_NAMESPACE);

  public static final PrivateField<Option<String[]>> CURRENT_NAMESPACE =
      new PrivateField<>(CATALOGS, "Option _currentNamespace", NO_NAMESPACE);

  public static final PrivateMethod SET_CURRENT_NAMESPACE =
      new PrivateMethod(CATALOGS, "void _currentNamespace_$eq(Option)", NO_NAMESPACE);

  public static final PrivateField<scala.collection.mutable.Map<String, VariableDefinition>>
      VARIABLES =
          new PrivateField<>(
              "org.apache.spark.sql.catalyst.catalog.TempVariableManager",
              "HashMap variables",
              "a restart loses SQL variables, which Spark cannot list");

  public static final PrivateField<scala.collection.mutable.Map<String, TemporaryViewRelation>>
      SESSIONS_VIEWS =
          new PrivateField<>(
              "org.apache.spark.sql.catalyst.catalog.SessionCatalog",
              "HashMap tempViews",
              "a stream's own temporary views are stored as its session's");

  public static final PrivateField<Map<String, UserDefinedPythonDataSource>> DATA_SOURCES =
      new PrivateField<>(
          "org.apache.spark.sql.execution.datasources.DataSourceManager",
          "ConcurrentHashMap runtimeDataSourceBuilders",
          NO_SOURCES);

  public static final PrivateMethod READ_DATA_SOURCE =
      new PrivateMethod(
          PLANNER, "SimplePythonFunction transformPythonDataSource(PythonDataSource)", NO_SOURCES);

  public static final PrivateMethod REGISTER_PYTHON = register("handleRegisterPythonUDF");
  public static final PrivateMethod REGISTER_JAVA = register("handleRegisterJavaUDF");
  public static final PrivateMethod REGISTER_SCALA = register("handleRegisterScalaUDF");

  public static final PrivateMethod READ_TABLE_FUNCTION =
      new PrivateMethod(
          PLANNER,
          "UserDefinedPythonTableFunction createPythonUserDefinedTableFunction(CommonInlineUserDefinedTableFunction)",
          NO_FUNCTIONS);

  public static final Hook NEW_VIEW =
      new Hook(
          "org.apache.spark.sql.execution.command.ViewHelper$",
          "TemporaryViewRelation createTemporaryViewRelation(TableIdentifier, SparkSession, boolean, Function1, Option, LogicalPlan, LogicalPlan, Seq, Option)",
          "a restart loses the views that were made from DataFrames");

  public static final Hook READ_VIEW =
      new Hook(
          "org.apache.spark.sql.catalyst.catalog.SessionCatalog",
          "View getTempViewPlan(TemporaryViewRelation)",
          "a restored session waits until all its views have been analyzed");

  public static final PrivateField<Map<String, ?>> LOCAL_FRAMES =
      new PrivateField<>(
          "org.apache.spark.sql.artifact.ArtifactManager",
          "ConcurrentHashMap hashToCachedIdMap",
          "a local frame that a full disk refused is never sent again, so a restart loses it");

  private StateHooks() {}

  /** Spark's public way to register needs a client's operation. */
  private static PrivateMethod register(String method) {
    return new PrivateMethod(
        PLANNER, "void " + method + "(CommonInlineUserDefinedFunction)", NO_FUNCTIONS);
  }
}
