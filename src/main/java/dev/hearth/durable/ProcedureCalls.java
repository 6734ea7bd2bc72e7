package dev.hearth.durable;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.Call;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Tells {@link RunOnce} that a CALL statement is about to run. Spark invokes a procedure during
 * analysis rather than as a command, so this is an analyzer rule in a batch that precedes
 * resolution. It is named in {@code spark.sql.extensions}.
 */
public final class ProcedureCalls extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectHintResolutionRule(session -> new AnnounceCalls());
    return BoxedUnit.UNIT;
  }

  private static final class AnnounceCalls extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (plan.exists(node -> node instanceof Call call && call.execute())) {
        RunOnce.beforeEffect();
      }
      return plan;
    }
  }
}
