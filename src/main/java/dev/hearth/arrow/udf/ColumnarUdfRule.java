package dev.hearth.arrow.udf;

import static dev.hearth.arrow.plan.Plans.bottomUp;
import static dev.hearth.arrow.plan.Plans.withChild;

import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.python.ArrowEvalPythonExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/**
 * Puts {@link ColumnarArrowEvalPythonExec} wherever an Arrow UDF reads a columnar source, directly
 * or through filters and projections. Spark's own columnar evaluation never runs.
 */
public final class ColumnarUdfRule extends ColumnarRule {
  /** The conf that turns the operator off, for the server or for one session. */
  public static final String ENABLED = "spark.hearth.arrow.operator.enabled";

  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return bottomUp(ColumnarUdfRule::replace);
  }

  /**
   * Removes Spark's {@link RowToColumnarExec} below the operator. The operator converts rows
   * itself, supports every type, and copies only the columns that it needs.
   */
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return bottomUp(
        plan ->
            plan instanceof ColumnarArrowEvalPythonExec operator
                    && operator.child() instanceof RowToColumnarExec transition
                ? withChild(operator, transition.child())
                : plan);
  }

  private static SparkPlan replace(SparkPlan plan) {
    if (plan instanceof ProjectExec project) {
      return withChild(project, pruned(project.child(), project.references()));
    }
    if (!(plan instanceof ArrowEvalPythonExec stock) || !readsColumns(stock.child())) {
      return plan;
    }
    SparkPlan child = stock.child();
    if (isEnabled(SQLConf.get())) {
      return new ColumnarArrowEvalPythonExec(
          stock.udfs(), stock.resultAttrs(), child.output(), child, stock.evalType());
    }
    // Spark's operator takes its faulty columnar path whenever the child offers batches, whatever
    // the confs say, so hide them behind a projection.
    return child.supportsColumnar() ? withChild(stock, rowsOnly(child)) : plan;
  }

  private static boolean isEnabled(SQLConf conf) {
    String value = conf.getConfString(ENABLED, "true").strip();
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException(ENABLED + " must be true or false.");
    }
    return Boolean.parseBoolean(value) && conf.arrowPySparkUDFColumnarInputEnabled();
  }

  private static boolean readsColumns(SparkPlan plan) {
    return plan.supportsColumnar()
        || ((plan instanceof ProjectExec || plan instanceof FilterExec)
            && readsColumns(plan.children().head()));
  }

  private static SparkPlan pruned(SparkPlan plan, AttributeSet wanted) {
    if (plan instanceof FilterExec filter) {
      return withChild(filter, pruned(filter.child(), wanted.$plus$plus(filter.references())));
    }
    return plan instanceof ColumnarArrowEvalPythonExec operator
        ? operator.keepingOnly(wanted)
        : plan;
  }

  private static SparkPlan rowsOnly(SparkPlan child) {
    Seq<NamedExpression> columns = child.output().toList().map(attribute -> attribute);
    return new ProjectExec(columns, child);
  }
}
