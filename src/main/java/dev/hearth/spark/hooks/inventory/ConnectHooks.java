package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateField;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryListenerBus;

/** Hooks that give requests and streams their snapshot, check conf writes, and reword errors. */
public final class ConnectHooks {
  public static final Hook REQUEST =
      new Hook(
          "org.apache.spark.sql.connect.service.SessionHolder",
          "Object withSession(Function1)",
          "a request has no snapshot");

  public static final Hook CLIENT_ERROR =
      new Hook(
          "org.apache.spark.sql.connect.utils.ErrorUtils$",
          "Status buildStatusFromThrowable(Throwable, Option)",
          "a refusal reaches the client wrapped in another error");

  public static final PrivateField<String> ERROR_MESSAGE =
      new PrivateField<>(
          "java.lang.Throwable",
          "String detailMessage",
          "Connect fails to send an error's details if one of its causes has no message");

  public static final Hook CONFIG_SET =
      new Hook(
          "org.apache.spark.sql.connect.service.SparkConnectConfigHandler",
          "Builder handleSet(Set, RuntimeConfig)",
          "writes go unchecked, and warnings quote values");

  public static final Hook EXECUTION =
      new Hook(
          "org.apache.spark.sql.execution.SQLExecution$",
          "Object withNewExecutionId(QueryExecution, Option, Function0)",
          "a query in an invalid session runs up to its first worker, and may overwrite a table first");

  public static final Hook STREAM =
      new Hook(
          "org.apache.spark.sql.execution.streaming.runtime.StreamExecution",
          "void org$apache$spark$sql$execution$streaming$runtime$StreamExecution$$runStream()",
          "a stream loses its snapshot when the request that started it ends");

  public static final Hook STREAM_BATCH =
      new Hook(
          "org.apache.spark.sql.execution.streaming.runtime.MicroBatchExecution",
          "boolean executeOneBatch(MicroBatchExecutionContext, SparkSession, boolean)",
          "a drain stops streams in mid-batch");

  public static final Hook CLIENT_COMMAND =
      new Hook(
          "org.apache.spark.sql.connect.planner.SparkConnectPlanner",
          "void process(Command, StreamObserver)",
          "no stream is kept. An interceptor would answer outside the request's steps, and could not be reattached to");

  public static final PrivateField<StreamingQueryListenerBus> STREAM_EVENTS =
      new PrivateField<>(
          "org.apache.spark.sql.classic.StreamingQueryManager",
          "StreamingQueryListenerBus listenerBus",
          "each run of a kept stream leaves a listener on the context's bus");

  public static final Hook TEMP_VIEWS =
      new Hook(
          "org.apache.spark.sql.catalyst.catalog.SessionCatalog",
          "HashMap tempViews()",
          "two streams' foreachBatch functions that give their batches one name read each other's");

  private ConnectHooks() {}
}
