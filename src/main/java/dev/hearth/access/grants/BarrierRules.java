package dev.hearth.access.grants;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractPartialFunction;

/** What the optimizer and the planner do with a {@link Barrier}. */
final class BarrierRules {
  /** These cannot fail, and show their input to nobody. */
  private static final Set<String> HARMLESS =
      Set.of(
          "And",
          "Or",
          "Not",
          "IsNull",
          "IsNotNull",
          "EqualTo",
          "EqualNullSafe",
          "LessThan",
          "LessThanOrEqual",
          "GreaterThan",
          "GreaterThanOrEqual",
          "In",
          "InSet",
          "StartsWith",
          "Literal");

  private BarrierRules() {}

  /** Moves plain comparisons below it, so that partitions and files are still skipped. */
  static final class PushComparisons extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan.transformDown(
          new AbstractPartialFunction<>() {
            @Override
            public boolean isDefinedAt(LogicalPlan node) {
              return node instanceof Filter filter && filter.child() instanceof Barrier;
            }

            @Override
            public LogicalPlan apply(LogicalPlan node) {
              return pushed((Filter) node, ((Barrier) ((Filter) node).child()).child());
            }
          });
    }
  }

  /** A physical plan keeps the order of its operators, so it needs no barrier. */
  static final class Plan extends SparkStrategy {
    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      List<SparkPlan> planned =
          plan instanceof Barrier barrier ? List.of(planLater(barrier.child())) : List.of();
      return CollectionConverters.asScala(planned).toSeq();
    }
  }

  private static LogicalPlan pushed(Filter filter, LogicalPlan view) {
    Map<Boolean, List<Expression>> harmless =
        conjuncts(filter.condition())
            .collect(Collectors.partitioningBy(one -> isHarmless(one, view)));
    List<Expression> below = harmless.getOrDefault(true, List.of());
    return below.isEmpty()
        ? filter
        : filtered(new Barrier(filtered(view, below)), harmless.getOrDefault(false, List.of()));
  }

  private static LogicalPlan filtered(LogicalPlan plan, List<Expression> conditions) {
    return conditions.stream()
        .reduce(And::new)
        .<LogicalPlan>map(all -> new Filter(all, plan))
        .orElse(plan);
  }

  private static Stream<Expression> conjuncts(Expression condition) {
    return condition instanceof And both
        ? Stream.concat(conjuncts(both.left()), conjuncts(both.right()))
        : Stream.of(condition);
  }

  private static boolean isHarmless(Expression expression, LogicalPlan view) {
    return expression instanceof Attribute column
        ? isStoredColumn(column, view)
        : HARMLESS.contains(expression.nodeName())
            && asJava(expression.children()).stream().allMatch(child -> isHarmless(child, view));
  }

  /** A column that the view computes would be computed for hidden rows too, and that can fail. */
  private static boolean isStoredColumn(Attribute column, LogicalPlan plan) {
    int position = plan.output().indexWhere(one -> one.exprId().equals(column.exprId()));
    List<LogicalPlan> children = asJava(plan.children());
    if (position < 0 || children.isEmpty()) {
      return position >= 0;
    }
    if (plan instanceof Union) {
      return children.stream()
          .allMatch(child -> isStoredColumn(child.output().apply(position), child));
    }
    Expression source =
        asJava(plan.expressions()).stream()
            .filter(one -> one instanceof Alias alias && alias.exprId().equals(column.exprId()))
            .map(alias -> alias.children().head())
            .findFirst()
            .orElse(column);
    return source instanceof Attribute stored
        && children.stream().anyMatch(child -> isStoredColumn(stored, child));
  }
}
