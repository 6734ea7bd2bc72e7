package dev.hearth.spark;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.SafeText;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;

/** The error for whatever a confined user may not do. */
public final class Forbidden {
  private static final String ACTION = "action";

  private Forbidden() {}

  /**
   * Never returns: write {@code throw raise(...)}.
   *
   * @param action completes "may not", and holds no secret
   * @param instead a sentence on what works without more rights, or an empty string
   */
  public static RuntimeException raise(String action, String instead) {
    String text =
        "A confined user may not %s. %sThe role trusted allows it: bin/hearth token USER trusted."
            .formatted(action, instead.isEmpty() ? "" : instead + " ");
    throw SparkErrors.rethrow(
        SparkErrors.of(ErrorCondition.INSUFFICIENT_PERMISSIONS, text, Map.of(ACTION, action)));
  }

  /**
   * Like {@link #raise}, for a right that can be granted.
   *
   * @param remedy a sentence on who can allow it, and how
   */
  public static RuntimeException lacking(String who, String action, String remedy) {
    String text = "Refused, because %s may not %s. %s".formatted(who, action, remedy);
    throw SparkErrors.rethrow(
        SparkErrors.of(ErrorCondition.INSUFFICIENT_PERMISSIONS, text, Map.of(ACTION, action)));
  }

  /** A user's word, as it may stand in an action. */
  public static String quote(String text) {
    return "'" + SafeText.cut(text, 200) + "'";
  }

  /** This error among the causes of another. Spark wraps what a task or a rule throws. */
  public static Optional<Throwable> in(Throwable error) {
    return ExceptionUtils.getThrowableList(error).stream()
        .filter(cause -> SparkErrors.has(cause, ErrorCondition.INSUFFICIENT_PERMISSIONS))
        .findFirst();
  }

  /** What was refused, if this is such an error or was caused by one. */
  public static Optional<String> actionIn(Throwable error) {
    return in(error).map(cause -> ((SparkThrowable) cause).getMessageParameters().get(ACTION));
  }
}
