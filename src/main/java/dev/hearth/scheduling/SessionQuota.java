package dev.hearth.scheduling;

import static dev.hearth.quotas.Quota.MAX_SESSIONS_PER_USER;

import dev.hearth.quotas.Quotas;
import dev.hearth.session.SessionDirectory;
import dev.hearth.session.SessionOpening;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.spark.SparkThrowable;

/** Enforces {@code maxSessionsPerUser}. Sessions open one at a time, so the count is exact. */
@Singleton
final class SessionQuota {
  private final Quotas quotas;
  private final SessionDirectory sessions;

  SessionQuota(Quotas quotas, SessionDirectory sessions) {
    this.quotas = quotas;
    this.sessions = sessions;
  }

  void admit(@Observes SessionOpening event) {
    String user = event.session().userId();
    OptionalLong quota = quotas.valueFor(MAX_SESSIONS_PER_USER, user);
    // A stored session counts already, so restoring it adds none.
    if (!event.restored() && quota.isPresent() && openBy(user) >= quota.getAsLong()) {
      throw new Exceeded(quotas.exceeded(MAX_SESSIONS_PER_USER, user));
    }
  }

  private long openBy(String user) {
    return sessions.ids().stream().filter(session -> session.userId().equals(user)).count();
  }

  /** The quota's error, unchecked. CDI would wrap a checked one, and so hide its condition. */
  private static final class Exceeded extends RuntimeException implements SparkThrowable {
    private static final long serialVersionUID = 1;

    private final transient SparkThrowable error;

    Exceeded(Exception error) {
      super(error.getMessage());
      this.error = (SparkThrowable) error;
    }

    @Override
    public String getCondition() {
      return error.getCondition();
    }

    @Override
    public String getSqlState() {
      return error.getSqlState();
    }

    @Override
    public Map<String, String> getMessageParameters() {
      return error.getMessageParameters();
    }
  }
}
