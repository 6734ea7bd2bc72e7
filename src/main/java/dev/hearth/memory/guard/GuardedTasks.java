package dev.hearth.memory.guard;

import dev.hearth.memory.MemoryErrors;
import dev.hearth.spark.Bridge;
import dev.hearth.spark.hooks.HookPlugin;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.jspecify.annotations.Nullable;

/**
 * Registers each task with the guard. When a task ends for lack of memory, it tells the driver
 * whether that task was the cause.
 */
final class GuardedTasks implements ExecutorPlugin {
  private record Running(long taskId, Work work) {}

  private record Started(PluginContext context, Guard guard) {}

  private static final ThreadLocal<Running> RUNNING = new ThreadLocal<>();

  private volatile @Nullable Started started;

  @Override
  public void init(PluginContext context, Map<String, String> extraConf) {
    if (HookPlugin.isDriver(context)) {
      started = new Started(context, Bridge.get(Guard.class));
    } else {
      Guard guard = new Guard(() -> 0, () -> {});
      guard.start();
      started = new Started(context, guard);
    }
  }

  @Override
  public void onTaskStart() {
    TaskContext task = TaskContext.get();
    Work work = workload().begin(Work.queryOf(task::getLocalProperty), Work.Kind.TASK);
    RUNNING.set(new Running(task.taskAttemptId(), work));
  }

  @Override
  public void onTaskSucceeded() {
    take().ifPresent(task -> workload().end(task.work()));
  }

  /** Spark calls this on the task's thread, before it reports the failure. */
  @Override
  public void onTaskFailed(TaskFailedReason reason) {
    take()
        .ifPresent(
            task -> {
              try {
                task.work().unwind();
                judge(task.work(), reason).ifPresent(verdict -> report(task.taskId(), verdict));
              } finally {
                workload().end(task.work());
              }
            });
  }

  private Optional<Verdict> judge(Work work, TaskFailedReason reason) {
    return blame(work, reason)
        .map(found -> found == Verdict.GUILTY || work.canRunAgain() ? found : Verdict.UNREPEATABLE);
  }

  private Optional<Verdict> blame(Work work, TaskFailedReason reason) {
    if (work.isStopped()) {
      return Optional.of(work.verdict.join());
    }
    // A subclass means off-heap or Spark-managed memory, whose users the guard does not measure.
    return MemoryErrors.shortageIn(reason)
        .map(error -> error.getClass() == OutOfMemoryError.class && !workload().hasRival(work))
        .map(alone -> alone ? Verdict.GUILTY : Verdict.UNCLEAR);
  }

  private void report(long taskId, Verdict verdict) {
    try {
      Objects.requireNonNull(started).context().ask(new PendingVerdicts.Notice(taskId, verdict));
    } catch (Exception e) {
      throw new IllegalStateException("The driver did not take a verdict on task " + taskId, e);
    }
  }

  private Optional<Running> take() {
    Optional<Running> task = Optional.ofNullable(RUNNING.get());
    RUNNING.remove();
    return task;
  }

  private Workload workload() {
    return Objects.requireNonNull(started).guard().workload();
  }
}
