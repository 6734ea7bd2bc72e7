package dev.hearth.common;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.io.Serializable;
import java.util.Objects;
import java.util.UUID;

/** Names a Spark Connect session. The user id may be empty. */
public record SessionId(String userId, String sessionId) implements Serializable {
  /** The user of the server's own sessions. Random, so that no client can pass for it. */
  public static final String INTERNAL_USER = "hearth-" + UUID.randomUUID();

  /** Ends the id of each kept stream's session. It is stored, so it must never change. */
  private static final String KEPT_STREAM = "-5712ea305712";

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

  /** A new id for the session in which one of this user's kept streams runs. */
  public static SessionId forKeptStream(String userId) {
    String random = UUID.randomUUID().toString();
    return new SessionId(userId, random.substring(0, random.lastIndexOf('-')) + KEPT_STREAM);
  }

  /** Whether a kept stream runs in this session. No client can reach it, and it never expires. */
  @JsonIgnore
  public boolean isOfKeptStream() {
    return sessionId.endsWith(KEPT_STREAM);
  }

  /** Escaped for a log line, because the client chooses both ids. */
  @Override
  public String toString() {
    return "session " + SafeText.escape(sessionId) + " of user '" + SafeText.escape(userId) + "'";
  }
}
