package dev.hearth.delta;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.HybridParameterContext;
import org.apache.spark.sql.catalyst.parser.NamedParameterContext;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.PositionalParameterContext;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;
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

  private record Parser(ParserInterface delta, ParserInterface below) implements ParserInterface {
    @Override
    public LogicalPlan parsePlanWithParameters(String text, ParameterContext arguments)
        throws ParseException {
      return (isEmpty(arguments) ? delta : below).parsePlanWithParameters(text, arguments);
    }

    @Override
    public LogicalPlan parsePlan(String text) throws ParseException {
      return delta.parsePlan(text);
    }

    @Override
    public LogicalPlan parseQuery(String text) throws ParseException {
      return delta.parseQuery(text);
    }

    @Override
    public Expression parseExpression(String text) throws ParseException {
      return delta.parseExpression(text);
    }

    @Override
    public TableIdentifier parseTableIdentifier(String text) throws ParseException {
      return delta.parseTableIdentifier(text);
    }

    @Override
    public FunctionIdentifier parseFunctionIdentifier(String text) throws ParseException {
      return delta.parseFunctionIdentifier(text);
    }

    @Override
    public Seq<String> parseMultipartIdentifier(String text) throws ParseException {
      return delta.parseMultipartIdentifier(text);
    }

    @Override
    public StructType parseRoutineParam(String text) throws ParseException {
      return delta.parseRoutineParam(text);
    }

    @Override
    public StructType parseTableSchema(String text) throws ParseException {
      return delta.parseTableSchema(text);
    }

    @Override
    public DataType parseDataType(String text) throws ParseException {
      return delta.parseDataType(text);
    }
  }
}
