package dev.hearth.durable.store;

import dev.hearth.common.SessionId;
import java.time.Instant;

/**
 * The unencrypted part of a session's record.
 *
 * @param serverId the id by which a client knows that it still talks to the same session
 */
public record Header(SessionId id, String serverId, Instant started, Instant accessed) {
  public Header accessedAt(Instant time) {
    return new Header(id, serverId, started, time);
  }
}
