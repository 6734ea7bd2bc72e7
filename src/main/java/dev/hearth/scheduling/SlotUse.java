package dev.hearth.scheduling;

import static dev.hearth.quotas.Quota.MAX_SLOTS_PER_USER;

import dev.hearth.common.SessionId;
import dev.hearth.quotas.Quotas;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.scheduler.TaskScheduler;
import org.apache.spark.scheduler.TaskSetManager;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Reads from the scheduler who holds the task slots, and who waits for them. */
@Singleton
public final class SlotUse {
  /**
   * The tasks of the stages that have been submitted.
   *
   * @param runningMillis for how long the running ones have run, in all
   */
  public record Tasks(int running, int waiting, long runningMillis) {
    public static final Tasks NONE = new Tasks(0, 0, 0);

    Tasks plus(Tasks other) {
      return new Tasks(
          running + other.running, waiting + other.waiting, runningMillis + other.runningMillis);
    }
  }

  /** The number of slots, and the tasks of each user and each query, at one moment. */
  public record Load(int slots, SortedMap<String, Tasks> byUser, Map<String, Tasks> byQuery) {}

  private final Quotas quotas;

  SlotUse(Quotas quotas) {
    this.quotas = quotas;
  }

  public Load now() {
    SortedMap<String, Tasks> byUser = new TreeMap<>();
    Map<String, Tasks> byQuery = new HashMap<>();
    Option<SparkContext> active = SparkContext$.MODULE$.getActive();
    // The admin port answers before Spark has started, and after it has stopped.
    TaskScheduler scheduler = active.isEmpty() ? null : active.get().taskScheduler();
    if (scheduler == null) {
      return new Load(0, byUser, byQuery);
    }
    synchronized (scheduler) {
      for (TaskSetManager stage : Stages.in(scheduler.rootPool())) {
        Tasks tasks = tasksOf(stage);
        Owners.sessionOf(stage)
            .filter(session -> !session.isInternal() && !tasks.equals(Tasks.NONE))
            .map(SessionId::userId)
            .ifPresent(user -> byUser.merge(user, tasks, Tasks::plus));
        Owners.queryOf(stage).ifPresent(query -> byQuery.merge(query, tasks, Tasks::plus));
      }
    }
    SparkContext context = active.get();
    int slots =
        context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile());
    return new Load(slots, byUser, byQuery);
  }

  /** The user's maxSlotsPerUser, if the user holds that many. */
  public OptionalLong quotaReached(Load load, String user) {
    int running = load.byUser().getOrDefault(user, Tasks.NONE).running();
    return quotas.valueFor(MAX_SLOTS_PER_USER, user).stream().filter(q -> running >= q).findAny();
  }

  private static Tasks tasksOf(TaskSetManager stage) {
    long now = System.currentTimeMillis();
    long millis = 0;
    for (Object task : CollectionConverters.asJava(stage.runningTasksSet())) {
      millis += stage.taskInfos().apply(task).timeRunning(now);
    }
    int running = stage.runningTasks();
    int waiting = stage.isZombie() ? 0 : stage.numTasks() - stage.tasksSuccessful() - running;
    return new Tasks(running, Math.max(0, waiting), millis);
  }
}
