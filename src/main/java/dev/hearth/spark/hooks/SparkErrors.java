package dev.hearth.spark.hooks;

import static java.util.Objects.requireNonNull;

import dev.hearth.common.ErrorCondition;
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
    return of(refusal.condition(), refusal.text(), refusal.parameters());
  }

  /** The inverse of {@link #of(Refusal)}. The variable's name stays truncated and escaped. */
  public static Refusal refusalOf(SparkThrowable error) {
    String condition = error.getCondition();
    String message = requireNonNull(((Throwable) error).getMessage());
    return new Refusal(
        ErrorCondition.valueOf(condition.substring(condition.indexOf('.') + 1)),
        error.getMessageParameters().get("name"),
        error.getMessageParameters(),
        message.substring(message.indexOf("] ") + 2, message.lastIndexOf(" SQLSTATE: ")));
  }

  public static SparkException of(ErrorCondition condition, String text) {
    return of(condition, text, Map.of());
  }

  /**
   * An error whose condition need not be in Spark's catalogue. It must be a plain SparkException
   * made by this constructor. The other constructors look the condition up and fail, and the JVM
   * client does so for subclasses.
   */
  public static SparkException of(
      ErrorCondition condition, String text, Map<String, String> parameters) {
    return new SparkException(
        condition.message(text),
        null,
        Option.apply(condition.qualifiedName()),
        scala.collection.immutable.Map.from(CollectionConverters.asScala(parameters)),
        new QueryContext[0],
        Option.apply(condition.sqlState()));
  }

  public static boolean has(Throwable error, ErrorCondition condition) {
    return error instanceof SparkThrowable known
        && condition.qualifiedName().equals(known.getCondition());
  }

  /** Throws a checked exception undeclared. It never returns: write {@code throw rethrow(e)}. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException rethrow(Throwable error) throws E {
    throw (E) error;
  }
}
