package dev.hearth.secrecy.setup;

import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Spark's SQL parser, except that a parse error never quotes a statement that names a variable. */
public record RedactingParser(ParserInterface spark) implements ParserInterface {
  private static final Pattern SET = Pattern.compile("(?i)\\bset\\b");

  /** Named in {@code spark.sql.extensions}. */
  public static final class Extension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
      extensions.injectParser((session, parser) -> new RedactingParser(parser));
      return BoxedUnit.UNIT;
    }
  }

  private interface Parse<T> {
    T of(String text) throws ParseException;
  }

  private static <T> T redacted(String statement, Parse<T> parse) throws ParseException {
    try {
      return parse.of(statement);
    } catch (Exception e) {
      if (!SparkRedaction.mentionsVariable(statement + e.getMessage())) {
        throw e;
      }
      throw SET.matcher(statement).find()
          ? error("INVALID_SET_SYNTAX", Map.of())
          : error(
              "PARSE_SYNTAX_ERROR",
              Map.of("error", "text that is not shown", "hint", ", as it may hold a variable"));
    }
  }

  private static ParseException error(String condition, Map<String, String> parameters) {
    return new ParseException(
        Option.empty(),
        CurrentOrigin.get(),
        condition,
        scala.collection.immutable.Map.from(CollectionConverters.asScala(parameters)),
        new QueryContext[0]);
  }

  @Override
  public LogicalPlan parsePlanWithParameters(String text, ParameterContext arguments)
      throws ParseException {
    return redacted(text, sql -> spark.parsePlanWithParameters(sql, arguments));
  }

  @Override
  public LogicalPlan parsePlan(String text) throws ParseException {
    return redacted(text, spark::parsePlan);
  }

  @Override
  public LogicalPlan parseQuery(String text) throws ParseException {
    return redacted(text, spark::parseQuery);
  }

  @Override
  public Expression parseExpression(String text) throws ParseException {
    return redacted(text, spark::parseExpression);
  }

  @Override
  public TableIdentifier parseTableIdentifier(String text) throws ParseException {
    return redacted(text, spark::parseTableIdentifier);
  }

  @Override
  public FunctionIdentifier parseFunctionIdentifier(String text) throws ParseException {
    return redacted(text, spark::parseFunctionIdentifier);
  }

  @Override
  public Seq<String> parseMultipartIdentifier(String text) throws ParseException {
    return redacted(text, spark::parseMultipartIdentifier);
  }

  @Override
  public StructType parseRoutineParam(String text) throws ParseException {
    return redacted(text, spark::parseRoutineParam);
  }

  @Override
  public StructType parseTableSchema(String text) throws ParseException {
    return redacted(text, spark::parseTableSchema);
  }

  @Override
  public DataType parseDataType(String text) throws ParseException {
    return redacted(text, spark::parseDataType);
  }
}
