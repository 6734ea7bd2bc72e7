package dev.hearth.connect;

import dev.hearth.engine.EngineDraining;
import dev.hearth.engine.EngineStopping;
import dev.hearth.environment.SessionId;
import dev.hearth.hooks.Call;
import dev.hearth.hooks.ConnectHook;
import dev.hearth.hooks.Handler;
import dev.hearth.workers.WorkerControl;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SessionHolderInfo;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.apache.spark.sql.connect.service.SparkConnectSessionManager;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Admits sessions until the drain, and frees what each holds when it closes or expires. */
@Singleton
final class SessionLifecycle implements HookHandlers {
  /** Reaches the client as UNAVAILABLE, which it retries until the next server is up. */
  static final class Draining extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Draining() {
      super("The server is shutting down and accepts no new session. Try again shortly.");
    }
  }

  private static final Logger LOG = Logger.getLogger(SessionLifecycle.class);

  private final RequestSnapshots snapshots;
  private final PersistedPlans persisted;
  private final DataCacheOwners dataCache;
  private final Event<SessionClosed> closings;
  private volatile boolean draining;

  SessionLifecycle(
      RequestSnapshots snapshots,
      PersistedPlans persisted,
      DataCacheOwners dataCache,
      Event<SessionClosed> closings) {
    this.snapshots = snapshots;
    this.persisted = persisted;
    this.dataCache = dataCache;
    this.closings = closings;
  }

  @Override
  public Map<ConnectHook, Handler> handlers() {
    return Map.of(ConnectHook.SESSION_START, this::admit, ConnectHook.SESSION_CLOSE, this::close);
  }

  void drain(@Observes @Priority(100) EngineDraining event) {
    draining = true;
  }

  /** Before the listener closes, so that clients hear why their queries ended. */
  void closeAll(@Observes @Priority(100) EngineStopping event) {
    SparkConnectSessionManager sessions = SparkConnectService$.MODULE$.sessionManager();
    for (SessionHolderInfo session : CollectionConverters.asJava(sessions.listActiveSessions())) {
      try {
        sessions.closeSession(session.key(), false);
      } catch (Exception e) {
        LOG.warnf(e, "Could not close %s", new SessionId(session.userId(), session.sessionId()));
      }
    }
  }

  private @Nullable Object admit(Call call) {
    if (draining) {
      throw new Draining();
    }
    return call.proceed();
  }

  private @Nullable Object close(Call call) {
    SessionHolder holder = call.self();
    SessionId session = RequestSnapshots.idOf(holder);
    try {
      return call.proceed();
    } finally {
      WorkerControl.sessionClosed(session);
      snapshots.forget(holder);
      persisted.forget(holder);
      dataCache.dropAll(holder);
      closings.fire(new SessionClosed(session));
    }
  }
}
