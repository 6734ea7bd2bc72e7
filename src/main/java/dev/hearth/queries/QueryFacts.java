package dev.hearth.queries;

import dev.hearth.common.SessionId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An immutable view of a query, with secrets masked. Its cost covers only the tasks that have
 * ended.
 *
 * @param tasksUndone those that it had submitted and not done when it failed or was cancelled
 */
public record QueryFacts(
    String id,
    SessionId session,
    Kind kind,
    State state,
    String text,
    Instant startTime,
    long durationMillis,
    Cost cost,
    long tasksUndone,
    @Nullable String error) {

  /** What a session has asked for. */
  public enum Kind {
    EXECUTION,
    STREAM,
    SCHEMA
  }

  /** Whether it has ended, and how. */
  public enum State {
    RUNNING,
    FINISHED,
    FAILED,
    CANCELLED
  }
}
