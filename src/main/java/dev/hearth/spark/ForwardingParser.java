package dev.hearth.spark;

import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** A SQL parser that leaves the parsing to another, and does something around each call. */
public abstract class ForwardingParser implements ParserInterface {
  /** One of the other parser's methods. */
  public interface Parse<T> {
    T of(String text) throws ParseException;
  }

  private final ParserInterface inner;

  protected ForwardingParser(ParserInterface inner) {
    this.inner = inner;
  }

  protected <T> T around(String text, Parse<T> parse) throws ParseException {
    return parse.of(text);
  }

  @Override
  public LogicalPlan parsePlanWithParameters(String text, ParameterContext arguments)
      throws ParseException {
    return around(text, sql -> inner.parsePlanWithParameters(sql, arguments));
  }

  @Override
  public LogicalPlan parsePlan(String text) throws ParseException {
    return around(text, inner::parsePlan);
  }

  @Override
  public LogicalPlan parseQuery(String text) throws ParseException {
    return around(text, inner::parseQuery);
  }

  @Override
  public Expression parseExpression(String text) throws ParseException {
    return around(text, inner::parseExpression);
  }

  @Override
  public TableIdentifier parseTableIdentifier(String text) throws ParseException {
    return around(text, inner::parseTableIdentifier);
  }

  @Override
  public FunctionIdentifier parseFunctionIdentifier(String text) throws ParseException {
    return around(text, inner::parseFunctionIdentifier);
  }

  @Override
  public Seq<String> parseMultipartIdentifier(String text) throws ParseException {
    return around(text, inner::parseMultipartIdentifier);
  }

  @Override
  public StructType parseRoutineParam(String text) throws ParseException {
    return around(text, inner::parseRoutineParam);
  }

  @Override
  public StructType parseTableSchema(String text) throws ParseException {
    return around(text, inner::parseTableSchema);
  }

  @Override
  public DataType parseDataType(String text) throws ParseException {
    return around(text, inner::parseDataType);
  }
}
