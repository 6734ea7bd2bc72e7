package dev.hearth.planning;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.python.EvalPythonExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Groups and sorts a small input in one partition. Adaptive execution would arrive at one too, but
 * only after it had written each shuffle in 200 parts and run a job to sample each sort.
 *
 * <p>The scan keeps its tasks. A plan is left alone if it could multiply its rows, or if a user's
 * function comes after the first shuffle, since either may be a lot of work for few bytes.
 */
final class SmallInputs extends Rule<SparkPlan> {
  /** Adaptive execution's smallest partition. */
  private static final long MOST_BYTES = 1 << 20;

  private static final long MOST_ROWS = 10_000;

  /** Whoever sets one of these has chosen how to partition. Spark sets one to fill a cache. */
  private static final List<String> OWN_CHOICES =
      List.of(
          "spark.sql.shuffle.partitions",
          "spark.sql.adaptive.",
          "spark.sql.files.maxPartition",
          "spark.sql.files.minPartition",
          "spark.sql.files.openCost");

  private static final List<Class<?>> PLAIN_OPERATORS =
      List.of(
          ProjectExec.class,
          FilterExec.class,
          BaseAggregateExec.class,
          ExpandExec.class,
          SortExec.class,
          WindowExec.class,
          WindowGroupLimitExec.class,
          LimitExec.class,
          TakeOrderedAndProjectExec.class);

  @Override
  public SparkPlan apply(SparkPlan plan) {
    List<SparkPlan> steps = new ArrayList<>();
    int afterShuffle = 0;
    SparkPlan input = plan;
    for (; isPlain(input) || input instanceof EvalPythonExec; input = input.children().head()) {
      steps.add(input);
      if (input.requiredChildDistribution().head() != UnspecifiedDistribution$.MODULE$) {
        afterShuffle = steps.size();
      }
    }
    if (afterShuffle == 0
        || !steps.subList(0, afterShuffle).stream().allMatch(SmallInputs::isBuiltIn)
        || hasOwnChoice()
        || !isSmall(input)) {
      return plan;
    }
    SparkPlan below = steps.get(afterShuffle - 1).children().head();
    if (below.outputPartitioning() == SinglePartition$.MODULE$ || mayBeLarge(below, input)) {
      return plan;
    }
    SparkPlan result =
        isOneFile(input)
            ? new CoalesceExec(1, below)
            : new ShuffleExchangeExec(
                SinglePartition$.MODULE$, below, ENSURE_REQUIREMENTS$.MODULE$, Option.empty());
    for (int step = afterShuffle - 1; step >= 0; step--) {
      result =
          steps.get(step).withNewChildren(CollectionConverters.asScala(List.of(result)).toSeq());
    }
    return result;
  }

  /** A function may turn each id into an image. */
  private static boolean mayBeLarge(SparkPlan shuffled, SparkPlan input) {
    return !(shuffled instanceof BaseAggregateExec)
        && shuffled
            .output()
            .exists(
                column ->
                    !input.outputSet().contains(column)
                        && !UnsafeRow.isFixedLength(column.dataType()));
  }

  private static boolean isPlain(SparkPlan step) {
    return PLAIN_OPERATORS.stream().anyMatch(type -> type.isInstance(step));
  }

  private static boolean isBuiltIn(SparkPlan step) {
    return isPlain(step) && step.expressions().forall(SmallInputs::isBuiltIn);
  }

  /** A function such as input_file_name() could tell that the shuffle is gone. */
  private static boolean isBuiltIn(Expression expression) {
    return expression.deterministic()
        && !expression.exists(
            part -> part instanceof UserDefinedExpression || part instanceof NonSQLExpression);
  }

  private boolean hasOwnChoice() {
    Map<String, String> confs = conf().settings();
    synchronized (confs) {
      return confs.keySet().stream()
          .anyMatch(key -> OWN_CHOICES.stream().anyMatch(key::startsWith));
    }
  }

  private static boolean isSmall(SparkPlan input) {
    if (input instanceof FileSourceScanExec scan) {
      FileIndex files = scan.relation().location();
      // A catalog's figure may be outdated, and a bucketed table may need no shuffle as it is.
      return !(files instanceof CatalogFileIndex)
          && scan.relation().bucketSpec().isEmpty()
          && files.sizeInBytes() <= MOST_BYTES;
    }
    return (input instanceof LocalTableScanExec table && table.rows().size() <= MOST_ROWS)
        || (input instanceof RangeExec range && range.numElements().toDouble() <= MOST_ROWS);
  }

  private static boolean isOneFile(SparkPlan input) {
    return input instanceof FileSourceScanExec scan
        && scan.relation().location().inputFiles().length <= 1;
  }
}
