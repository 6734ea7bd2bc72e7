package dev.hearth.delta;

import dev.hearth.session.RequestScope;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkException;
import org.apache.spark.SparkThrowable;
import org.apache.spark.SparkUnsupportedOperationException;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Names the flag in the errors that a server without Delta gives for what only Delta can do. Each
 * keeps its condition. The JVM client words most errors anew, from their parameters and their
 * cause, so the advice goes into the cause, or into a parameter where an error can have no cause.
 */
@Singleton
public final class DeltaAdvice implements RequestScope {
  private static final String ADVICE =
      "This needs Delta, which is off. Start the server with --delta, or hearth.delta.enabled=true";
  private static final String TABLE_OPERATION = "UNSUPPORTED_FEATURE.TABLE_OPERATION";

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    try {
      return work.get();
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      throw SparkErrors.rethrow(needsAdvice(e) ? advised(e) : e);
    }
  }

  /** An operator may have brought a Delta of their own. A request may also run inside another. */
  private static boolean needsAdvice(Exception error) {
    return ExceptionUtils.getThrowableList(error).stream()
            .anyMatch(cause -> cause instanceof SparkThrowable known && missesDelta(known))
        && !SparkEnv.get().conf().get("spark.sql.extensions", "").contains(DeltaSetup.EXTENSION)
        && !String.valueOf(error.getMessage()).contains(ADVICE);
  }

  private static boolean missesDelta(SparkThrowable error) {
    return switch (String.valueOf(error.getCondition())) {
      case TABLE_OPERATION -> has(error, "operation", "MERGE INTO TABLE|UPDATE TABLE|DELETE");
      case "PARSE_SYNTAX_ERROR" -> has(error, "error", "'(RESTORE|OPTIMIZE|VACUUM)'");
      case "DATA_SOURCE_NOT_FOUND" -> has(error, "provider", "delta");
      case "TABLE_OR_VIEW_NOT_FOUND" -> has(error, "relationName", "`delta`\\.`.*/.*`");
      default -> false;
    };
  }

  private static boolean has(SparkThrowable error, String parameter, String pattern) {
    return error.getMessageParameters().getOrDefault(parameter, "").matches("(?i)" + pattern);
  }

  private static Exception advised(Exception error) {
    if (error instanceof ParseException e) {
      return new ParseException(
          e.command(), e.start(), e.getCondition(), adviceIn(e, "hint"), e.getQueryContext());
    }
    if (error instanceof SparkUnsupportedOperationException e
        && TABLE_OPERATION.equals(e.getCondition())) {
      return new SparkUnsupportedOperationException(TABLE_OPERATION, adviceIn(e, "operation"));
    }
    if (error instanceof AnalysisException e) {
      return e.copy(
          e.message() + "\n" + ADVICE,
          e.line(),
          e.startPosition(),
          Option.apply(new SparkException(ADVICE)),
          e.errorClass(),
          e.messageParameters(),
          e.context());
    }
    ConnectHooks.ERROR_MESSAGE.set(error, error.getMessage() + "\n" + ADVICE);
    return error;
  }

  private static scala.collection.immutable.Map<String, String> adviceIn(
      SparkThrowable error, String parameter) {
    Map<String, String> parameters = new HashMap<>(error.getMessageParameters());
    parameters.merge(parameter, ". " + ADVICE, String::concat);
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(parameters));
  }
}
