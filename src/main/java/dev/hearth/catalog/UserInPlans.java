package dev.hearth.catalog;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.sql.catalyst.expressions.CurrentUser;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import scala.runtime.AbstractFunction1;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * Puts the user's name into a plan before it is looked up in the data cache, which all sessions
 * share. Spark does so only afterwards, so one user would get the rows that another has cached. It
 * is named in {@code spark.sql.extensions}.
 */
public final class UserInPlans extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectPlanNormalizationRule(session -> new NameTheUser());
    return BoxedUnit.UNIT;
  }

  private static final class NameTheUser extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan.containsPattern(TreePattern.CURRENT_LIKE())
          ? plan.transformAllExpressionsWithSubqueries(new ToLiteral())
          : plan;
    }
  }

  private static final class ToLiteral extends AbstractPartialFunction<Expression, Expression> {
    @Override
    public boolean isDefinedAt(Expression expression) {
      return expression instanceof CurrentUser;
    }

    @Override
    public Expression apply(Expression user) {
      return Literal.create(CurrentUserContext.getCurrentUser(), user.dataType());
    }
  }
}
