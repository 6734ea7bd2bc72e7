package dev.hearth.queries;

import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.spark.Bridge;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Lists an execution once Spark optimizes a plan for it, which it does for every command and for no
 * statement that it only analyzes. It is named in {@code spark.sql.extensions}.
 */
public final class ListWhenPlanned extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectPreCBORule(session -> new NoteThePlan());
    return BoxedUnit.UNIT;
  }

  private static final class NoteThePlan extends Rule<LogicalPlan> {
    private final QueryHistory history = Bridge.get(QueryHistory.class);

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (!(plan instanceof LocalRelation)) {
        history.current().filter(query -> query.kind() == Kind.EXECUTION).ifPresent(history::list);
      }
      return plan;
    }
  }
}
