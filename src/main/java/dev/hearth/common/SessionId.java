package dev.hearth.common;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.io.Serializable;
import java.util.Objects;
import java.util.UUID;

/** Names a Spark Connect session. The user id may be empty. */
public record SessionId(String userId, String sessionId) implements Serializable {
  /** The user of the server's own sessions. Random, so that no client can pass for it. */
  public static final String INTERNAL_USER = "hearth-" + UUID.randomUUID();

  public SessionId {
    Objects.requireNonNull(userId, "userId");
    Objects.requireNonNull(sessionId, "sessionId");
  }

  /**
   * Whether this is one of the server's own sessions, which lists, metrics and stores leave out.
   */
  @JsonIgnore
  public boolean isInternal() {
    return userId.equals(INTERNAL_USER);
  }

  /** Escaped for a log line, because the client chooses both ids. */
  @Override
  public String toString() {
    return "session " + SafeText.escape(sessionId) + " of user '" + SafeText.escape(userId) + "'";
  }
}
