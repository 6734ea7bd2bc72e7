package dev.hearth.arrow.inputfile;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import scala.PartialFunction;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Moves {@code input_file_name()} and {@code input_file_block_*()} below Python operators, as an
 * extra column.
 *
 * <p>These functions return the file that the task is reading at that moment. Every Python operator
 * reads ahead, so above one they would return a later row's file. The rule runs after filter
 * pushdown, because no filter can pass the nondeterministic projection that it adds.
 */
public final class InputFileRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // A Python UDTF has no tree pattern of its own, so any generator may be one.
    boolean mayRunPython =
        plan.containsPattern(TreePattern.PYTHON_UDF())
            || plan.containsPattern(TreePattern.GENERATE());
    if (!mayRunPython) {
      return plan;
    }
    LogicalPlan rewritten = plan.transformUp(PartialFunction.fromFunction(InputFileRule::rewrite));
    // The new projections select every column. Prune them before Spark tells connectors which
    // columns to read.
    return rewritten.fastEquals(plan) ? plan : ColumnPruning.apply(rewritten);
  }

  private static LogicalPlan rewrite(LogicalPlan node) {
    // The analyzer has pulled nondeterministic expressions out of all other per-row nodes.
    if (!(node instanceof Project
        || node instanceof Filter
        || node instanceof Generate
        || node instanceof Expand
        || node instanceof CollectMetrics)) {
      return node;
    }
    for (Expression expression : asJava(node.expressions())) {
      var found = expression.find(InputFileRule::asksForTheFile);
      if (found.isDefined() && FileColumn.isNeededAbove(node)) {
        return fromAColumn(node, found.get());
      }
    }
    return node;
  }

  private static LogicalPlan fromAColumn(LogicalPlan node, Expression question) {
    LogicalPlan fed = new FileColumn(question).belowUnary(node);
    Attribute column = fed.children().head().output().last();
    // An outer join makes rows that come from no file.
    Expression unknown =
        Literal.create(question instanceof InputFileName ? "" : -1L, question.dataType());
    Expression answer =
        column.nullable()
            ? new Coalesce(CollectionConverters.asScala(List.of(column, unknown)).toList())
            : column;
    LogicalPlan answered =
        fed.transformExpressionsUp(
            PartialFunction.fromFunction(part -> part.equals(question) ? answer : part));
    LogicalPlan done = rewrite(answered);
    return node instanceof Project ? done : FileColumn.select(asJava(node.output()), done);
  }

  private static boolean asksForTheFile(Expression expression) {
    return expression instanceof InputFileName
        || expression instanceof InputFileBlockStart
        || expression instanceof InputFileBlockLength;
  }
}
