package dev.hearth.access.sql;

import dev.hearth.rights.Principal;
import dev.hearth.rights.Rights;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.encoders.ExpressionEncoder;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Lower;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataTypes;
import scala.Function1;
import scala.Option;
import scala.Tuple3;
import scala.collection.immutable.Seq;
import scala.collection.immutable.Seq$;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractFunction1;
import scala.runtime.AbstractPartialFunction;

/**
 * {@code is_member('group')}. The analyzed plan holds only a mark. Each execution puts the caller's
 * groups in its place, before the data cache that all users share is asked.
 */
final class IsMember extends Rule<LogicalPlan> {
  private static final String NAME = "is_member";

  private static final class Mark extends AbstractFunction1<Object, Object>
      implements Serializable {
    private static final long serialVersionUID = 1L;
    static final Mark INSTANCE = new Mark();

    @Override
    public Object apply(Object group) {
      throw new UnsupportedOperationException(NAME + " can only stand in a query.");
    }
  }

  private final Rights rights;

  IsMember(Rights rights) {
    this.rights = rights;
  }

  static Tuple3<FunctionIdentifier, ExpressionInfo, Function1<Seq<Expression>, Expression>>
      function() {
    return new Tuple3<>(
        new FunctionIdentifier(NAME),
        new ExpressionInfo(IsMember.class.getName(), NAME),
        IsMember::mark);
  }

  private static Expression mark(Seq<Expression> arguments) {
    if (arguments.size() != 1) {
      throw GrantStatements.invalid(NAME + " takes one argument, the name of a group.");
    }
    return new ScalaUDF(
        Mark.INSTANCE,
        DataTypes.BooleanType,
        CollectionConverters.asScala(
                List.<Expression>of(
                    new Cast(arguments.head(), DataTypes.StringType, Option.apply("UTC"))))
            .toSeq(),
        Seq$.MODULE$.<Option<ExpressionEncoder<?>>>newBuilder().result(),
        Option.empty(),
        Option.apply(NAME),
        true,
        true);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.SCALA_UDF())) {
      return plan;
    }
    List<Expression> groups =
        Stream.concat(
                rights.actor(CurrentUserContext.getCurrentUserOrEmpty(), false).groups().stream(),
                Stream.of(Principal.USERS.name()))
            .sorted()
            .<Expression>map(
                group -> Literal.create(group.toLowerCase(Locale.ROOT), DataTypes.StringType))
            .toList();
    return plan.transformAllExpressionsWithSubqueries(
        new AbstractPartialFunction<>() {
          @Override
          public boolean isDefinedAt(Expression expression) {
            return expression instanceof ScalaUDF call && call.function() instanceof Mark;
          }

          @Override
          public Expression apply(Expression call) {
            return new In(
                new Lower(call.children().head()), CollectionConverters.asScala(groups).toSeq());
          }
        });
  }
}
