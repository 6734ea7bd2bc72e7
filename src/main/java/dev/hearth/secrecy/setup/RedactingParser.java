package dev.hearth.secrecy.setup;

import dev.hearth.spark.ForwardingParser;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Spark's SQL parser, except that a parse error never quotes a statement that names a variable. */
public final class RedactingParser extends ForwardingParser {
  private static final Pattern SET = Pattern.compile("(?i)\\bset\\b");

  /** Named in {@code spark.sql.extensions}. */
  public static final class Extension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
      extensions.injectParser((session, parser) -> new RedactingParser(parser));
      return BoxedUnit.UNIT;
    }
  }

  RedactingParser(ParserInterface spark) {
    super(spark);
  }

  @Override
  protected <T> T around(String statement, Parse<T> parse) throws ParseException {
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
}
