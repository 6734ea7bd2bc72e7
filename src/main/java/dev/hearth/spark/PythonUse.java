package dev.hearth.spark;

import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDTF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.python.PythonTable;

/** Finds Python in a logical plan and its subqueries. */
public final class PythonUse {
  private PythonUse() {}

  /** Whether computing the plan's rows starts a worker. */
  public static boolean inExecution(LogicalPlan plan) {
    return contains(plan, PythonFuncExpression.class::isInstance);
  }

  /** Whether the plan reads a cache that is still to be filled, and filling it starts a worker. */
  public static boolean inUnfilledCache(LogicalPlan plan) {
    return plan.exists(
        node ->
            node instanceof InMemoryRelation cached
                && !cached.cacheBuilder().isCachedColumnBuffersLoaded()
                && inExecution(cached.cacheBuilder().logicalPlan()));
  }

  /** Whether planning ran Python: a data source, or a UDTF's analyze method. */
  public static boolean inPlanning(LogicalPlan plan) {
    return contains(
        plan, part -> part instanceof PythonUDTF udtf && udtf.pickledAnalyzeResult().isDefined());
  }

  private static boolean contains(LogicalPlan plan, Predicate<Expression> function) {
    return plan.exists(
        node ->
            isPythonSource(node)
                || node.expressions().exists(expression -> expression.exists(function::test))
                || node.subqueries().exists(subquery -> contains(subquery, function)));
  }

  private static boolean isPythonSource(LogicalPlan node) {
    LogicalPlan source = node instanceof DataSourceV2ScanRelation scan ? scan.relation() : node;
    return source instanceof DataSourceV2Relation relation
        && relation.table() instanceof PythonTable;
  }
}
