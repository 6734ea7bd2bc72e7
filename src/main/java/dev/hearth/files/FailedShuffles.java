package dev.hearth.files;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Removes the shuffle files of queries that failed or were cancelled. Spark would wait for a
 * garbage collection, and its own setting for this misses the very stage that failed.
 *
 * <p>Only the exchanges of the query's own plan count. A cached or checkpointed frame is a leaf of
 * that plan, so the shuffles that it may share with other queries stay.
 */
final class FailedShuffles extends SparkListener {
  private final SparkContext context;

  /** Running executions that have a plan. Asking any other for its plan would plan it again. */
  private final Set<Long> planned = new HashSet<>();

  /** The plans of failed queries, by execution id. */
  private final Map<String, SparkPlan> failed = new ConcurrentHashMap<>();

  FailedShuffles(SparkContext context) {
    this.context = context;
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart start
        && !start.sparkPlanInfo().nodeName().isEmpty()) {
      planned.add(start.executionId());
    } else if (event instanceof SparkListenerSQLExecutionEnd end
        && planned.remove(end.executionId())
        && end.executionFailure().isDefined()) {
      failed.put(Long.toString(end.executionId()), end.qe().executedPlan());
    }
  }

  /**
   * Removes the shuffles of failed queries whose tasks have all ended. A file that a task wrote
   * after the removal would never be deleted.
   */
  void sweep() {
    if (failed.isEmpty()) {
      return;
    }
    Set<String> quiet = new HashSet<>(failed.keySet());
    quiet.removeAll(executionsWithTasks());
    for (String execution : quiet) {
      for (int shuffle : shufflesOf(Objects.requireNonNull(failed.remove(execution)))) {
        context.shuffleDriverComponents().removeShuffle(shuffle, false);
      }
    }
  }

  private Set<String> executionsWithTasks() {
    return ((TaskSchedulerImpl) context.taskScheduler())
        .taskIdToTaskSetManager().values().stream()
            .map(tasks -> tasks.taskSet().properties())
            .filter(properties -> properties != null)
            .map(properties -> properties.getProperty(SQLExecution.EXECUTION_ID_KEY(), ""))
            .collect(Collectors.toSet());
  }

  /** Without recursion, since a user chooses how deep the plan is. */
  private static Set<Integer> shufflesOf(SparkPlan root) {
    Set<Integer> shuffles = new HashSet<>();
    Deque<SparkPlan> left = new ArrayDeque<>();
    left.add(root);
    while (!left.isEmpty()) {
      SparkPlan plan = left.remove();
      if (plan instanceof AdaptiveSparkPlanExec adaptive) {
        left.add(adaptive.executedPlan());
        // These include finished stages that a later version of the plan has dropped.
        adaptive.context().shuffleIds().keySet().forEach(id -> shuffles.add((Integer) id));
      } else if (plan instanceof QueryStageExec stage) {
        left.add(stage.plan());
      } else if (plan instanceof ShuffleExchangeExec exchange && hasBegun(exchange)) {
        shuffles.add(exchange.shuffleId());
      }
      left.addAll(CollectionConverters.asJava(plan.children()));
      left.addAll(CollectionConverters.asJava(plan.subqueries()));
    }
    return shuffles;
  }

  /**
   * Whether the exchange has a shuffle. Calling shuffleId() on one that has none would start it.
   */
  private static boolean hasBegun(ShuffleExchangeExec exchange) {
    return exchange.metrics().apply("numPartitions").value() > 0;
  }
}
