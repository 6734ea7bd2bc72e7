package dev.hearth.durable.parts.views;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionWithRandomSeed;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias$;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.PartialFunction;

/**
 * Reads and replaces the random seeds and file relations of an analyzed plan and its subqueries,
 * always in the same order.
 */
final class PlanWalk {
  private static final String WRAPPER = "hearth-replaced-relation";

  private PlanWalk() {}

  static List<Long> seeds(LogicalPlan plan) {
    List<Long> seeds = new ArrayList<>();
    mapSeeds(
        plan,
        seed -> {
          seeds.add(seed);
          return seed;
        });
    return seeds;
  }

  static LogicalPlan mapSeeds(LogicalPlan plan, UnaryOperator<Long> change) {
    PartialFunction<Expression, Expression> reseed =
        PartialFunction.fromFunction(
            expression -> {
              if (expression instanceof ExpressionWithRandomSeed random
                  && random.seedExpression() instanceof Literal literal
                  && literal.value() instanceof Long seed) {
                long changed = change.apply(seed);
                return changed == seed ? expression : random.withNewSeed(changed);
              }
              return expression;
            });
    return map(plan, node -> (LogicalPlan) node.transformExpressionsUp(reseed));
  }

  static List<HadoopFsRelation> files(LogicalPlan plan) {
    return fileLeaves(plan).stream().map(leaf -> (HadoopFsRelation) leaf.relation()).toList();
  }

  static List<LogicalRelation> fileLeaves(LogicalPlan plan) {
    List<LogicalRelation> found = new ArrayList<>();
    mapFiles(
        plan,
        (leaf, files) -> {
          found.add(leaf);
          return files;
        });
    return found;
  }

  /**
   * Replaces file relations. Spark's transform ignores a replacement that equals the original, and
   * any two relations on one folder are equal. So each replacement goes in under an alias, which a
   * second pass removes.
   */
  @SuppressWarnings("ReferenceEquality")
  static LogicalPlan mapFiles(
      LogicalPlan plan, BiFunction<LogicalRelation, HadoopFsRelation, HadoopFsRelation> change) {
    LogicalPlan wrapped =
        map(
            plan,
            node -> {
              if (node instanceof LogicalRelation leaf
                  && leaf.relation() instanceof HadoopFsRelation files) {
                HadoopFsRelation changed = change.apply(leaf, files);
                return changed == files
                    ? node
                    : SubqueryAlias$.MODULE$.apply(WRAPPER, with(leaf, changed));
              }
              return node;
            });
    return wrapped == plan
        ? plan
        : map(
            wrapped,
            node ->
                node instanceof SubqueryAlias alias && alias.alias().equals(WRAPPER)
                    ? alias.child()
                    : node);
  }

  private static LogicalPlan with(LogicalRelation leaf, HadoopFsRelation files) {
    return new LogicalRelation(
        files, leaf.output(), leaf.catalogTable(), leaf.isStreaming(), leaf.stream());
  }

  private static LogicalPlan map(LogicalPlan plan, UnaryOperator<LogicalPlan> change) {
    return plan.transformUpWithSubqueries(PartialFunction.fromFunction(change::apply));
  }
}
