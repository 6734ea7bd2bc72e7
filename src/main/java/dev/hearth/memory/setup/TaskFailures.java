package dev.hearth.memory.setup;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Multiset;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.memory.MemoryErrors;
import dev.hearth.memory.guard.PendingVerdicts;
import dev.hearth.memory.guard.Verdict;
import dev.hearth.memory.guard.Work;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.MemoryHooks;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkException;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.TaskKilled;
import org.apache.spark.TaskState;
import org.apache.spark.scheduler.TaskSetManager;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.List$;

/** Decides whether a task that lacked memory runs again, or fails its query. */
@Singleton
final class TaskFailures implements SparkCustomizer {
  private record Judged(int partition, Verdict verdict) {}

  private final PendingVerdicts verdicts;

  /**
   * How often each partition has had each verdict. Spark's attempt number would also count the
   * restarts that were another query's fault.
   */
  private final Map<TaskSetManager, Multiset<Judged>> history = new MapMaker().weakKeys().makeMap();

  TaskFailures(PendingVerdicts verdicts) {
    this.verdicts = verdicts;
  }

  @Override
  public void customize(SparkSetup setup) {
    String heapConf = setup.isLocal() ? "spark.driver.memory" : "spark.executor.memory";
    setup.hook(MemoryHooks.TASK_FAILURE, call -> handle(call, heapConf));
  }

  /** Spark runs a killed task again, and does not count it as a failure. */
  static TaskKilled killed() {
    return new TaskKilled(
        Work.STOP_REASON, List$.MODULE$.empty(), List$.MODULE$.empty(), List$.MODULE$.empty());
  }

  static void abort(TaskSetManager tasks, SparkException error) {
    if (!tasks.isZombie()) {
      tasks.abort(error.getMessage(), Option.apply(error));
    }
  }

  private @Nullable Object handle(Call call, String heapConf) {
    TaskSetManager tasks = call.self();
    Long taskId = call.argument(0);
    TaskFailedReason reason = call.argument(2);
    Optional<Verdict> verdict =
        verdicts.take(taskId).or(() -> MemoryErrors.shortageIn(reason).map(any -> Verdict.UNCLEAR));
    if (verdict.isEmpty()) {
      return call.proceed();
    }
    Judged judged = new Judged(tasks.taskInfos().apply(taskId).index(), verdict.get());
    int earlier =
        history.computeIfAbsent(tasks, any -> ConcurrentHashMultiset.create()).add(judged, 1);
    if (!verdict.get().allowsRetryAfter(earlier + 1)) {
      abort(
          tasks,
          verdict.get() == Verdict.UNREPEATABLE
              ? MemoryErrors.notRepeated(heapConf)
              : MemoryErrors.inTask(heapConf));
    }
    return call.proceedWith(taskId, TaskState.KILLED(), killed());
  }
}
