package dev.hearth.connect;

import dev.hearth.common.ErrorCondition;
import dev.hearth.session.RequestScope;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.inject.Singleton;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkException;
import org.apache.spark.SparkThrowable;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.InvalidProtocolBufferException;

/** Reports PLAN_TOO_DEEP for a plan that is nested too deeply to be parsed or planned. */
@Singleton
public final class DeepPlans implements RequestScope {
  /**
   * Matched by text: protobuf has no exception type for it, and for a compressed plan Spark keeps
   * only the message.
   */
  private static final String PAST_RECURSION_LIMIT = "too many levels of nesting";

  public static SparkException error() {
    return SparkErrors.of(
        ErrorCondition.PLAN_TOO_DEEP,
        "The plan is too deep for the server. Combine its steps, with one filter or one"
            + " withColumns in place of a loop, or cut it with localCheckpoint(). A regular"
            + " expression that recurses over a long constant fails in the same way.");
  }

  /** Whether a request could not be read because of its depth. */
  public static boolean explains(Throwable failure) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    boolean unparsed =
        root instanceof InvalidProtocolBufferException
            || (root instanceof SparkThrowable known
                && "CONNECT_INVALID_PLAN.CANNOT_PARSE".equals(known.getCondition()));
    return failure instanceof StackOverflowError
        || (unparsed && String.valueOf(root.getMessage()).contains(PAST_RECURSION_LIMIT));
  }

  /** Spark would send the overflow as UNKNOWN, with no message. */
  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    try {
      return work.get();
    } catch (StackOverflowError e) {
      throw SparkErrors.rethrow(error());
    }
  }
}
