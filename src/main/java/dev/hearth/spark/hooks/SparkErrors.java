package dev.hearth.spark.hooks;

import static java.util.Objects.requireNonNull;

import dev.hearth.variables.Condition;
import dev.hearth.variables.Refusal;
import java.util.Map;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkException;
import org.apache.spark.SparkThrowable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Throws errors through Spark's code in the way that Spark's own code does. */
public final class SparkErrors {
  private SparkErrors() {}

  public static SparkException of(Refusal refusal) {
    return of(
        refusal.message(),
        refusal.condition().qualifiedName(),
        refusal.parameters(),
        Condition.SQL_STATE);
  }

  /** The way back, for an error that {@link #of(Refusal)} made. The name stays cut and escaped. */
  public static Refusal refusalOf(SparkThrowable error) {
    String condition = error.getCondition();
    String message = requireNonNull(((Throwable) error).getMessage());
    return new Refusal(
        Condition.valueOf(condition.substring(condition.indexOf('.') + 1)),
        error.getMessageParameters().get("name"),
        error.getMessageParameters(),
        message.substring(message.indexOf("] ") + 2, message.lastIndexOf(" SQLSTATE: ")));
  }

  /** An error of Hearth's own, worded as Spark words its own. */
  public static SparkException of(String condition, String text, String sqlState) {
    return of(
        "[%s] %s SQLSTATE: %s".formatted(condition, text, sqlState), condition, Map.of(), sqlState);
  }

  /**
   * An error whose condition need not be in Spark's catalogue. It must be a plain SparkException
   * from this constructor: the others look the condition up, as the JVM client does for subclasses.
   */
  public static SparkException of(
      String message, String condition, Map<String, String> parameters, String sqlState) {
    return new SparkException(
        message,
        null,
        Option.apply(condition),
        scala.collection.immutable.Map.from(CollectionConverters.asScala(parameters)),
        new QueryContext[0],
        Option.apply(sqlState));
  }

  /** Throws a checked exception undeclared. It never returns: write {@code throw rethrow(e)}. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException rethrow(Throwable error) throws E {
    throw (E) error;
  }
}
