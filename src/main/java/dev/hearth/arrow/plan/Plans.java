package dev.hearth.arrow.plan;

import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import scala.PartialFunction;

/** Java helpers for rewriting a physical plan. */
public final class Plans {
  private Plans() {}

  /** A rule that offers each node to {@code change}, children first. */
  public static Rule<SparkPlan> bottomUp(UnaryOperator<SparkPlan> change) {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return plan.transformUp(PartialFunction.fromFunction(change::apply));
      }
    };
  }

  /** A copy of a unary node with another child. */
  public static SparkPlan withChild(SparkPlan parent, SparkPlan child) {
    return parent.withNewChildren(parent.children().toList().map(old -> child));
  }
}
