package dev.hearth.session;

import dev.hearth.common.SessionId;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.SessionHooks;
import jakarta.enterprise.event.Event;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SessionKey;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.apache.spark.sql.connect.service.SparkConnectSessionManager;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.Status;
import scala.Option;

/**
 * Gives each of Spark's sessions its {@link Session}, from its start until it closes or expires.
 */
@Singleton
public final class Sessions implements SparkCustomizer {
  private final Map<SessionHolder, Session> byHolder = new ConcurrentHashMap<>();

  /** Excludes sessions that are closing, because a client may already be reusing their ids. */
  private final Map<SessionId, Session> live = new ConcurrentHashMap<>();

  private record Reopening(SessionId id, String serverId, Instant started) {}

  private static final ThreadLocal<Reopening> REOPENING = new ThreadLocal<>();

  private final Event<Object> events;
  private final Provider<StoredSessions> stored;

  Sessions(Event<Object> events, Provider<StoredSessions> stored) {
    this.stored = stored;
    this.events = events;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(SessionHooks.SESSION_START, this::open);
    setup.hook(SessionHooks.SESSION_CLOSE, this::close);
  }

  /**
   * The session of a holder. A request can outlast its session, and then gets a closed one that
   * frees any resource at once.
   */
  public Session of(SessionHolder holder) {
    Session session = byHolder.get(holder);
    if (session == null) {
      session = new Session(holder);
      session.close();
    }
    return session;
  }

  /** Unlike Spark's own getters, this does not reset the session's idle timer. */
  public Optional<Session> find(SessionId id) {
    return Optional.ofNullable(live.get(id));
  }

  /** A view of the live sessions, in no order. */
  public Collection<Session> all() {
    return Collections.unmodifiableCollection(live.values());
  }

  /**
   * Opens a stored session under its old server-side id. If {@code fill} fails, the session is
   * discarded and can be opened again.
   */
  public void reopen(SessionId id, String serverId, Instant started, Consumer<Session> fill) {
    SparkConnectSessionManager manager = SparkConnectService$.MODULE$.sessionManager();
    SessionKey key = new SessionKey(id.userId(), id.sessionId());
    REOPENING.set(new Reopening(id, serverId, started));
    try {
      fill.accept(of(manager.getOrCreateIsolatedSession(key, Option.empty())));
    } catch (Throwable e) {
      manager.closeSession(key, true);
      throw e;
    } finally {
      REOPENING.remove();
    }
  }

  /** Whether this thread is inside {@link #reopen}. */
  boolean isReopening() {
    return REOPENING.get() != null;
  }

  StoredSessions stored() {
    return stored.get();
  }

  private Session sessionFor(SessionHolder holder) {
    SessionId id = new SessionId(holder.userId(), holder.sessionId());
    Reopening reopening = REOPENING.get();
    if (reopening != null && reopening.id().equals(id)) {
      SessionHooks.SERVER_ID.set(holder.session(), reopening.serverId());
      return new Session(holder, reopening.started());
    }
    if (id.isOfKeptStream()) {
      throw SessionRefused.ofKeptStream();
    }
    if (stored().ids().contains(id)) {
      // Only a clone gets here: any other call would have restored the stored session first.
      throw new SessionRefused(Status.Code.ALREADY_EXISTS, "A stored session has this id.");
    }
    return new Session(holder);
  }

  private @Nullable Object open(Call call) {
    Session session = sessionFor(call.self());
    events.fire(new SessionRequested(session.id()));
    // One at a time, so that an observer can count the live sessions and refuse the next.
    synchronized (this) {
      events.fire(new SessionOpening(session.id(), session.isRestored()));
      byHolder.put(session.holder(), session);
      live.put(session.id(), session);
    }
    try {
      events.fire(new SessionOpened(session));
      return call.proceed();
    } catch (Throwable e) {
      end(session);
      throw e;
    }
  }

  private @Nullable Object close(Call call) {
    Session session = of(call.self());
    live.remove(session.id(), session);
    try {
      return call.proceed();
    } finally {
      end(session);
    }
  }

  private void end(Session session) {
    live.remove(session.id(), session);
    byHolder.remove(session.holder());
    session.close();
  }
}
