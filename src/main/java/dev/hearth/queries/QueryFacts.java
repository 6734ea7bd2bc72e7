package dev.hearth.queries;

import dev.hearth.common.SessionId;
import dev.hearth.secrecy.Mask;
import java.time.Instant;

/**
 * An immutable view of a query, with secrets masked. Its cost covers only the tasks that have
 * ended.
 *
 * @param startTime in whole microseconds, and different for each query
 * @param tasksUndone those that it has submitted and not done, unless it has finished
 */
public record QueryFacts(
    String id,
    SessionId session,
    Kind kind,
    State state,
    Instant startTime,
    long durationMillis,
    Cost cost,
    long tasksUndone,
    QueryTexts texts) {

  public QueryFacts masked(Mask mask) {
    return new QueryFacts(
        id, session, kind, state, startTime, durationMillis, cost, tasksUndone, texts.masked(mask));
  }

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
