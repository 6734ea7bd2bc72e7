package dev.hearth.queries;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import jakarta.inject.Singleton;
import java.util.Set;
import org.apache.spark.Resubmitted$;
import org.apache.spark.Success$;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Collects each query's plan and costs from Spark's listener events, off the query's own thread.
 */
@Singleton
final class QueryEvents extends SparkListener {
  private static final String PYTHON_TIME = "time to run Python workers";

  /**
   * After a show or a command, Spark returns the result through a second, trivial plan with one of
   * these roots. It must not replace the real plan.
   */
  private static final Set<String> HANDOVERS = Set.of("LocalTableScan", "CommandResult");

  /**
   * Bounds the maps below by size. No event can be trusted to clean them: a task may end after its
   * stage, and Spark drops events under load.
   */
  private static final int REMEMBERED = 10_000;

  private final QueryHistory history;
  private final Cache<Integer, TrackedQuery> byStage = remembered();
  private final Cache<Long, TrackedQuery> byExecution = remembered();

  QueryEvents(QueryHistory history) {
    this.history = history;
  }

  void expect(int stageId, TrackedQuery query) {
    byStage.put(stageId, query);
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    TrackedQuery query = byStage.getIfPresent(event.stageId());
    TaskInfo task = event.taskInfo();
    if (query == null || !task.finished() || event.reason() instanceof Resubmitted$) {
      return;
    }
    TaskMetrics metrics = event.taskMetrics();
    history.charge(
        query,
        new Cost(
            event.reason() instanceof Success$ ? 1 : 0,
            task.duration(),
            metrics == null ? 0 : metrics.inputMetrics().bytesRead(),
            // The workers of stacked Python operators overlap, so cap their sum.
            Math.min(pythonMillis(task), task.duration())));
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart start) {
      QueryAttribution.queryIn(start.jobTags())
          .flatMap(history::find)
          .ifPresent(one -> plan(one, start));
    } else if (event instanceof SparkListenerSQLAdaptiveExecutionUpdate update) {
      TrackedQuery query = byExecution.getIfPresent(update.executionId());
      if (query != null) {
        query.setPlan(update.physicalPlanDescription());
      }
    } else if (event instanceof SparkListenerSQLExecutionEnd end) {
      byExecution.invalidate(end.executionId());
    }
  }

  private void plan(TrackedQuery query, SparkListenerSQLExecutionStart start) {
    boolean saysLittle =
        start.physicalPlanDescription().isEmpty()
            || HANDOVERS.contains(start.sparkPlanInfo().nodeName());
    if (!saysLittle || !query.hasPlan()) {
      query.setPlan(start.physicalPlanDescription());
      byExecution.put(start.executionId(), query);
    }
  }

  private static long pythonMillis(TaskInfo task) {
    long millis = 0;
    for (AccumulableInfo metric : CollectionConverters.asJava(task.accumulables())) {
      if (metric.name().contains(PYTHON_TIME)
          && metric.update().isDefined()
          && metric.update().get() instanceof Long update) {
        millis += Math.max(0, update);
      }
    }
    return millis;
  }

  private static <K> Cache<K, TrackedQuery> remembered() {
    return CacheBuilder.newBuilder().maximumSize(REMEMBERED).weakValues().build();
  }
}
