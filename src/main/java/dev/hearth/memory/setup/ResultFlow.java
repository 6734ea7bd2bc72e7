package dev.hearth.memory.setup;

import dev.hearth.common.Wait;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.memory.MemoryErrors;
import dev.hearth.memory.guard.Guard;
import dev.hearth.memory.guard.Work;
import dev.hearth.memory.guard.Workload;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.MemoryHooks;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskState;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.TaskSetManager;
import org.apache.spark.sql.connect.execution.ExecuteResponseObserver;
import org.apache.spark.storage.TaskResultBlockId;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Message;

/**
 * Tracks the memory of a result from its tasks to its client. A request waits while its client is
 * far behind, so the unsent rows stay with the request. The guard can then charge them to it, and
 * free them by stopping it.
 */
@Singleton
final class ResultFlow implements SparkCustomizer {
  /** How far a request may be ahead of its client. */
  private static final long UNREAD_BYTES = 8 << 20;

  private static final long LONGEST_NAP_MILLIS = 50;

  private final Workload workload;

  ResultFlow(Guard guard) {
    this.workload = guard.workload();
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(MemoryHooks.RESULT_FETCH, this::fetch);
    setup.hook(MemoryHooks.RESULT_SIZE, this::count);
    setup.hook(MemoryHooks.RESPONSE, this::send);
  }

  private @Nullable Object fetch(Call call) {
    TaskSetManager tasks = MemoryHooks.FETCHED_TASKS.of(call.self());
    Work work = workload.begin(queryOf(tasks), Work.Kind.FETCH);
    try {
      return call.proceed();
    } catch (OutOfMemoryError e) {
      drop(tasks, MemoryHooks.FETCHED_TASK.of(call.self()));
      return null;
    } finally {
      workload.end(work);
    }
  }

  private static void drop(TaskSetManager tasks, long taskId) {
    TaskFailures.abort(tasks, MemoryErrors.inDriver());
    ((TaskSchedulerImpl) SparkContext$.MODULE$.getActive().get().taskScheduler())
        .handleFailedTask(tasks, taskId, TaskState.KILLED(), TaskFailures.killed());
    SparkEnv.get().blockManager().master().removeBlock(new TaskResultBlockId(taskId));
  }

  private Object count(Call call) {
    workload.handOver(queryOf(call.self()), call.<Long>argument(0));
    return call.proceed();
  }

  private @Nullable Object send(Call call) throws InterruptedException {
    // Only a request may wait here. Streaming listeners send from a thread that all sessions share.
    Optional<Work> request = workload.current().filter(Work::isRequest);
    if (request.isPresent()) {
      if (unread(call.self()) > UNREAD_BYTES) {
        awaitClient(call.self());
      }
      // The request no longer holds the task's bytes, nor the response's copy of them.
      request.get().adjust(-2L * call.<Message>argument(0).getSerializedSize());
    }
    return call.proceed();
  }

  private static void awaitClient(ExecuteResponseObserver<?> responses)
      throws InterruptedException {
    try (Wait wait =
        Wait.begin(Wait.Reason.CLIENT, "The client has yet to read the rows so far.")) {
      // Spark gives no signal when the client reads.
      for (int naps = 0; unread(responses) > UNREAD_BYTES; naps++) {
        Thread.sleep(Math.min(1 + naps / 16, LONGEST_NAP_MILLIS));
      }
    }
  }

  private static long unread(ExecuteResponseObserver<?> responses) {
    synchronized (responses.responseLock()) {
      return MemoryHooks.RESPONSE_BYTES.of(MemoryHooks.PRODUCED.of(responses))
          - MemoryHooks.RESPONSE_BYTES.of(MemoryHooks.CONSUMED.of(responses));
    }
  }

  private static String queryOf(TaskSetManager tasks) {
    return tasks.taskSet().properties() == null
        ? ""
        : Work.queryOf(tasks.taskSet().properties()::getProperty);
  }
}
