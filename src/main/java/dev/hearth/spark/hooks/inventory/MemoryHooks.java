package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateField;
import dev.hearth.spark.hooks.PrivateMethod;
import java.util.List;
import org.apache.spark.scheduler.TaskSetManager;
import org.apache.spark.sql.connect.service.ExecuteInfo;
import org.apache.spark.sql.connect.service.ExecuteKey;
import org.sparkproject.guava.cache.Cache;

/** What keeps one query's need of memory from hurting the others. */
public final class MemoryHooks {
  public static final Hook TASK_FAILURE =
      new Hook(
          "org.apache.spark.scheduler.TaskSetManager",
          "void handleFailedTask(long, Value, TaskFailedReason)",
          "a task that lacked memory through another query's fault fails its own query");

  public static final Hook QUERY_HELPER =
      new Hook(
          "org.apache.spark.sql.execution.SQLExecutionThreadLocalCaptured",
          "Object runWith(Function0)",
          "the thread that builds a broadcast fills the heap, and cannot be stopped");

  public static final Hook RESULT_FETCH =
      new Hook(
          "org.apache.spark.scheduler.TaskResultGetter$$anon$3",
          "void run()",
          "a task's result that does not fit kills the thread that fetches it, and its query hangs");
  public static final PrivateField<TaskSetManager> FETCHED_TASKS =
      new PrivateField<>(
          RESULT_FETCH.owner(), "TaskSetManager taskSetManager$1", RESULT_FETCH.reason());
  public static final PrivateField<Long> FETCHED_TASK =
      new PrivateField<>(RESULT_FETCH.owner(), "long tid$1", RESULT_FETCH.reason());
  public static final Hook RESULT_SIZE =
      new Hook(
          TASK_FAILURE.owner(),
          "boolean canFetchMoreResults(long)",
          "results that wait on the driver count against no query");

  public static final Hook RESPONSE =
      new Hook(
          "org.apache.spark.sql.connect.execution.ExecuteResponseObserver",
          "void onNext(Message)",
          "a whole result stays on the heap after its query has ended, until the client reads it");
  public static final PrivateField<Object> PRODUCED =
      new PrivateField<>(
          RESPONSE.owner(), "CachedSize cachedSizeUntilLastProduced", RESPONSE.reason());
  public static final PrivateField<Object> CONSUMED =
      new PrivateField<>(
          RESPONSE.owner(), "CachedSize cachedSizeUntilHighestConsumed", RESPONSE.reason());

  public static final PrivateField<Long> RESPONSE_BYTES =
      new PrivateField<>(RESPONSE.owner() + "$CachedSize", "long bytes", RESPONSE.reason());

  public static final Hook BATCH_WRITE =
      new Hook(
          "org.apache.arrow.vector.ipc.message.MessageSerializer",
          "static ArrowBlock serialize(WriteChannel, ArrowRecordBatch)",
          "a task that is stopped while it writes a batch of its result leaks it, off the heap");

  public static final PrivateField<Cache<ExecuteKey, ExecuteInfo>> ABANDONED_OPERATIONS =
      new PrivateField<>(
          "org.apache.spark.sql.connect.service.SparkConnectExecutionManager",
          "Cache abandonedTombstones",
          "the plans and closures of up to 10,000 abandoned operations outlive their sessions");

  public static final Hook TEMP_VIEW =
      new Hook(
          "org.apache.spark.sql.catalyst.catalog.SessionCatalog",
          "void createTempView(String, TemporaryViewRelation, boolean)",
          "views keep local data and functions on the heap without bound");
  public static final Hook GLOBAL_VIEW =
      new Hook(
          TEMP_VIEW.owner(),
          "void createGlobalTempView(String, TemporaryViewRelation, boolean)",
          TEMP_VIEW.reason());
  public static final Hook MEMORY_SINK =
      new Hook(
          "org.apache.spark.sql.execution.streaming.sources.MemorySink",
          "void write(long, boolean, Row[])",
          "a stream into a memory table fills the heap");

  public static final PrivateMethod NEW_BYTES =
      checkpoint("unsafe.types.UTF8String", "static UTF8String fromBytes(byte[])", "strings");
  public static final PrivateMethod GROUP_UPDATE =
      checkpoint(
          "sql.catalyst.expressions.aggregate.TypedImperativeAggregate",
          "void update(InternalRow, InternalRow)",
          "a group");
  public static final PrivateMethod NEW_PLAN_NODE =
      checkpoint("sql.catalyst.trees.CurrentOrigin$", "Origin get()", "a plan");
  public static final PrivateMethod NEW_PAGE =
      checkpoint(
          "memory.TaskMemoryManager",
          "MemoryBlock allocatePage(long, MemoryConsumer, int)",
          "a broadcast's hash table");
  public static final PrivateMethod CHUNK_WRITE =
      checkpoint("util.io.ChunkedByteBufferOutputStream", "void write(byte[], int, int)", "bytes");
  public static final PrivateMethod CHUNK_READ =
      checkpoint("util.io.ChunkedByteBufferInputStream", "int read(byte[], int, int)", "bytes");

  private MemoryHooks() {}

  /** Where a thread that fills the heap passes often. Spark looks for a kill only between rows. */
  public static List<PrivateMethod> checkpoints() {
    return List.of(NEW_BYTES, GROUP_UPDATE, NEW_PLAN_NODE, NEW_PAGE, CHUNK_WRITE, CHUNK_READ);
  }

  private static PrivateMethod checkpoint(String owner, String signature, String what) {
    return new PrivateMethod(
        "org.apache.spark." + owner,
        signature,
        "a thread that fills the heap with %s cannot be stopped in time".formatted(what));
  }
}
