package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateField;
import dev.hearth.spark.hooks.PrivateMethod;

/** What puts Hearth's pool in place of Spark's Python worker factories. */
public final class WorkerHooks {
  public static final Hook CREATE_WORKER =
      new Hook(
          "org.apache.spark.SparkEnv",
          "Tuple2 createPythonWorker(String, String, String, Map, boolean)",
          "a worker lacks its session's variables, and each environment keeps a daemon for ever");

  public static final Hook RELEASE_WORKER =
      new Hook(
          "org.apache.spark.SparkEnv",
          "void releasePythonWorker(String, String, String, Map, PythonWorker)",
          "a finished task's worker never returns to the pool");

  public static final Hook DESTROY_WORKER =
      new Hook(
          "org.apache.spark.SparkEnv",
          "void destroyPythonWorker(String, String, String, Map, PythonWorker)",
          "a failed planner's worker is never killed");

  public static final Hook CREATE_STREAMING_WORKER =
      new Hook(
          "org.apache.spark.api.python.PythonWorkerFactory",
          "Tuple2 createSimpleWorker(boolean)",
          "the workers of streams and listeners bypass the pool, and lack their session's variables");

  public static final Hook FACTORY_MONITOR =
      new Hook(
          "org.apache.spark.api.python.PythonWorkerFactory$MonitorThread",
          "void run()",
          "each stream and listener leaves a thread behind for ever");

  public static final Hook FUNCTION_VARIABLES =
      new Hook(
          "org.apache.spark.api.python.SimplePythonFunction",
          "Map envVars()",
          "the pool cannot tell which version of Python pickled a function");

  public static final Hook FIND_FILE =
      new Hook(
          "org.apache.spark.SparkFiles$",
          "String get(String)",
          "a JVM function does not find its session's uploads, which lie in a folder for each version");

  public static final Hook XML_SCHEMA =
      new Hook(
          "org.apache.spark.sql.catalyst.xml.ValidatorUtil$",
          "Schema getSchema(String)",
          "an uploaded XSD is cached by its name, so the first upload serves every session for ever");

  public static final Hook STATE_SERVER =
      new Hook(
          "org.apache.spark.sql.execution.python.streaming.TransformWithStateInPySparkPythonRunnerUtils",
          "void initStateServer()",
          "the first process that calls a port reads and writes the state of anybody's stream");

  public static final Hook DEFAULT_INTERPRETER =
      new Hook(
          "org.apache.spark.api.python.PythonUtils$",
          "String defaultPythonExec()",
          "installed data sources take their Python version from the python3 on the PATH. PYSPARK_PYTHON cannot follow hearth.python, which is read after the JVM has started");

  public static final Hook LOOK_UP_DATA_SOURCES =
      new Hook(
          "org.apache.spark.sql.execution.datasources.v2.python.UserDefinedPythonDataSource$",
          "PythonLookupAllDataSourcesResult lookupAllDataSourcesInPython()",
          "the first session's variables and artifacts decide which data sources all sessions have");

  public static final PrivateField<String> FACTORY_MODULE =
      new PrivateField<>(
          "org.apache.spark.api.python.PythonWorkerFactory",
          "String workerModule",
          "the pool cannot tell which module a stream's worker is to run");

  public static final PrivateField<scala.collection.Map<String, String>> FACTORY_VARIABLES =
      new PrivateField<>(
          "org.apache.spark.api.python.PythonWorkerFactory",
          "Map envVars",
          "a stream's worker lacks Spark's variables");

  public static final PrivateMethod MONITORED_TASKS =
      new PrivateMethod(
          "org.apache.spark.api.python.PythonRunner$",
          "KeySetView runningMonitorThreads()",
          "Spark starts a thread for each task to watch its worker, which lingers for two seconds");

  private WorkerHooks() {}
}
