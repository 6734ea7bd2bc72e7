package dev.hearth.connect;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.SessionId;
import dev.hearth.session.RefusalRaised;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;

/** Finds errors about invalid variables, and reports them to the audit log and the metrics. */
@Singleton
public final class Refusals {
  private final Event<RefusalRaised> raised;

  Refusals(Event<RefusalRaised> raised) {
    this.raised = raised;
  }

  /**
   * The refusal among the error's causes. Spark wraps what a write, a stage or the planner throws.
   */
  public static Optional<Throwable> in(Throwable error) {
    return ExceptionUtils.getThrowableList(error).stream().filter(Refusals::isRefusal).findFirst();
  }

  /** Does nothing for another kind of error. */
  public void report(SessionId session, Throwable error) {
    in(error)
        .ifPresent(
            refusal ->
                raised.fire(
                    new RefusalRaised(session, SparkErrors.refusalOf((SparkThrowable) refusal))));
  }

  private static boolean isRefusal(Throwable error) {
    return ErrorCondition.OF_VARIABLES.stream().anyMatch(one -> SparkErrors.has(error, one));
  }
}
