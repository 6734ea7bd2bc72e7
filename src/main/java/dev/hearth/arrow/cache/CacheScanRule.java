package dev.hearth.arrow.cache;

import dev.hearth.arrow.column.Layout;
import dev.hearth.arrow.plan.Plans;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;

/**
 * Lets the generated code of a filter, a projection or an aggregate read the Arrow cache's columns
 * directly. A cache scan offers rows too, so Spark would have it build each row first.
 */
public final class CacheScanRule extends ColumnarRule {
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return Plans.bottomUp(
        plan ->
            (plan instanceof FilterExec
                        || plan instanceof ProjectExec
                        || plan instanceof HashAggregateExec)
                    && givesFlatColumns(plan.children().head())
                ? Plans.withChild(plan, new ColumnarToRowExec(plan.children().head()))
                : plan);
  }

  /**
   * Nested columns are left to the row path, because {@code ColumnarArray} and {@code ColumnarRow}
   * cannot read or copy every type.
   */
  private static boolean givesFlatColumns(SparkPlan plan) {
    SparkPlan source = plan instanceof TableCacheQueryStageExec stage ? stage.plan() : plan;
    return source instanceof InMemoryTableScanExec scan
        && scan.supportsColumnar()
        && scan.relation().cacheBuilder().serializer() instanceof ArrowCacheSerializer
        && Layout.of(scan.output()).stream().noneMatch(Layout::isNested);
  }
}
