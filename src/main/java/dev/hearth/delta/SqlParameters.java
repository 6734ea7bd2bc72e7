package dev.hearth.delta;

import dev.hearth.spark.ForwardingParser;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.parser.HybridParameterContext;
import org.apache.spark.sql.catalyst.parser.NamedParameterContext;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.PositionalParameterContext;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Delta's parser drops the arguments of {@code spark.sql(text, args)}, so every marker fails as
 * unbound. Its own statements have no markers, so one with arguments goes to the parser below it.
 * This is named in {@code spark.sql.extensions}, right after Delta.
 */
public final class SqlParameters extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectParser((session, delta) -> new Parser(delta, below(delta)));
    return BoxedUnit.UNIT;
  }

  private static ParserInterface below(ParserInterface delta) {
    try {
      return (ParserInterface) delta.getClass().getMethod("delegate").invoke(delta);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This is not the parser of the Delta that Hearth ships", e);
    }
  }

  private static boolean isEmpty(ParameterContext arguments) {
    return (arguments instanceof NamedParameterContext named && named.params().isEmpty())
        || (arguments instanceof PositionalParameterContext listed && listed.params().isEmpty())
        || (arguments instanceof HybridParameterContext mixed && mixed.args().isEmpty());
  }

  private static final class Parser extends ForwardingParser {
    private final ParserInterface below;

    Parser(ParserInterface delta, ParserInterface below) {
      super(delta);
      this.below = below;
    }

    @Override
    public LogicalPlan parsePlanWithParameters(String text, ParameterContext arguments)
        throws ParseException {
      return isEmpty(arguments)
          ? super.parsePlanWithParameters(text, arguments)
          : below.parsePlanWithParameters(text, arguments);
    }
  }
}
