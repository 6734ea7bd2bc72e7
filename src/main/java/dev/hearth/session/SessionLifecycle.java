package dev.hearth.session;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.SafeText;
import dev.hearth.common.SessionId;
import dev.hearth.engine.EngineDraining;
import dev.hearth.engine.EngineStopping;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.SessionHooks;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import org.apache.spark.SparkException;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SessionKey;
import org.apache.spark.sql.connect.service.SparkConnectSessionManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.connect.grpc.Status;
import scala.Option;

/**
 * Ties Spark's session manager to restarts: refuses new sessions while the server drains, closes
 * all when it stops, and restores a stored session when a call names it.
 */
@Singleton
final class SessionLifecycle implements SparkCustomizer {

  private static final Logger LOG = LoggerFactory.getLogger(SessionLifecycle.class);
  private static final String NOT_FOUND = "INVALID_HANDLE.SESSION_NOT_FOUND";

  private final SessionDirectory directory;
  private final Sessions sessions;
  private volatile boolean draining;

  SessionLifecycle(SessionDirectory directory, Sessions sessions) {
    this.sessions = sessions;
    this.directory = directory;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(SessionHooks.SESSION_LOOKUP, this::lookUp);
  }

  /** A client retries UNAVAILABLE until the next server is up. */
  void admit(@Observes @Priority(0) SessionOpening event) {
    if (draining) {
      throw new SessionRefused(
          Status.Code.UNAVAILABLE,
          "The server is shutting down and accepts no new session. Try again shortly.");
    }
  }

  void drain(@Observes @Priority(100) EngineDraining event) {
    draining = true;
  }

  /**
   * Runs before the gRPC listener closes, so that clients hear why their queries ended. The stored
   * records are kept.
   */
  void closeAll(@Observes @Priority(100) EngineStopping event) {
    for (Session session : sessions.all()) {
      try {
        directory.closeLive(session.id());
      } catch (Exception e) {
        LOG.warn("Could not close {}", session.id(), e);
      }
    }
  }

  /**
   * Finds or creates a session. A client that sends a server-side session id has used the session
   * before, so it gets an error rather than a new, empty session.
   */
  private SessionHolder lookUp(Call call) throws SparkException {
    SessionKey key = call.argument(0);
    Option<String> answeredBy = call.argument(1);
    if (!sessions.isReopening()) {
      sessions.stored().restore(new SessionId(key.userId(), key.sessionId()));
    }
    if (answeredBy.isEmpty()) {
      return call.proceed();
    }
    try {
      return call.<SparkConnectSessionManager>self().getIsolatedSession(key, answeredBy);
    } catch (Exception e) {
      if (e instanceof SparkThrowable known && NOT_FOUND.equals(known.getCondition())) {
        // Spark's own condition for a lost session, which makes clients abandon it.
        throw SparkErrors.of(
            ErrorCondition.SESSION_CHANGED,
            "This session was lost, with its variables, in a restart of the server: it had ended"
                + " before, or was not stored. Create a new one.",
            Map.of("handle", SafeText.cut(key.sessionId(), 64)));
      }
      throw e;
    }
  }
}
