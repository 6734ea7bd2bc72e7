package dev.hearth.session;

import dev.hearth.common.SessionId;
import dev.hearth.variables.Variables;
import java.time.Instant;

/**
 * A session at one moment.
 *
 * @param stored whether it is only on disk, because nobody has used it since the server's start
 */
public record SessionState(
    SessionId id,
    Instant startTime,
    Instant lastAccessTime,
    Variables environment,
    boolean stored) {
  /** The state of a live session. */
  public SessionState(
      SessionId id, Instant startTime, Instant lastAccessTime, Variables environment) {
    this(id, startTime, lastAccessTime, environment, false);
  }
}
