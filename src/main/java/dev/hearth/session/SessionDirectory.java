package dev.hearth.session;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.common.SessionId;
import dev.hearth.spark.hooks.inventory.SessionHooks;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.SparkIllegalStateException;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.apache.spark.sql.connect.service.ExecuteStatus;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SessionKey;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.apache.spark.sql.connect.service.SparkConnectStreamingQueryCache.QueryCacheValue;

/**
 * Lists and manages live and stored sessions for the admin API, without exposing Spark's types.
 * Nothing here creates or restores a session, or resets its idle timer.
 */
@Singleton
public class SessionDirectory {
  private static final String ALREADY_CLOSED =
      "SPARK_CONNECT_ILLEGAL_STATE.SESSION_MANAGEMENT_SESSION_ALREADY_CLOSED";

  private final Sessions sessions;
  private final Event<VariablesCleared> clearings;

  protected SessionDirectory(Sessions sessions, Event<VariablesCleared> clearings) {
    this.sessions = sessions;
    this.clearings = clearings;
  }

  /** The number of live sessions that clients have opened. */
  public int count() {
    return (int)
        sessions.all().stream().map(Session::id).filter(SessionDirectory::isClients).count();
  }

  /** The ids of clients' live and stored sessions, in no order. No session's confs are read. */
  public List<SessionId> ids() {
    return idsWhere(SessionDirectory::isClients);
  }

  /** The same, with the sessions of kept streams. */
  public List<SessionId> idsWithKeptStreams() {
    return idsWhere(id -> !id.isInternal());
  }

  private static boolean isClients(SessionId id) {
    return !id.isInternal() && !id.isOfKeptStream();
  }

  private List<SessionId> idsWhere(Predicate<SessionId> wanted) {
    // The stored ones first, so that one which is restored meanwhile is not missed.
    Set<SessionId> ids = new HashSet<>(sessions.stored().ids());
    sessions.all().forEach(session -> ids.add(session.id()));
    return ids.stream().filter(wanted).toList();
  }

  public Optional<SessionState> read(SessionId id) {
    return sessions.stored().read(id).or(() -> sessions.find(id).map(Session::state));
  }

  /** How many operations and streaming queries have not ended, for each session that has any. */
  public Map<SessionId, Integer> runningOperations() {
    Map<SessionId, Integer> running = new HashMap<>();
    // The admin port is up before Spark, and Connect's managers cannot be created that early.
    if (sessions.all().isEmpty()) {
      return running;
    }
    for (ExecuteHolder operation :
        asJava(SparkConnectService$.MODULE$.executionManager().listExecuteHolders())) {
      if (!hasEnded(operation.eventsManager().status())) {
        running.merge(id(operation.sessionHolder().key()), 1, Integer::sum);
      }
    }
    for (QueryCacheValue stream :
        SessionHooks.STREAMS.of(SparkConnectService$.MODULE$.streamingSessionManager()).values()) {
      if (stream.query().isActive()) {
        running.merge(new SessionId(stream.userId(), stream.sessionId()), 1, Integer::sum);
      }
    }
    running.keySet().removeIf(SessionId::isInternal);
    return running;
  }

  /**
   * Unsets the chosen variables in one step, and stops the idle workers that hold them.
   *
   * @return the names that were set, or nothing if there is no such session
   */
  public Optional<Set<String>> clear(SessionId id, Predicate<String> chosen) {
    Optional<Set<String>> removed =
        sessions
            .stored()
            .clear(id, chosen)
            .or(() -> sessions.find(id).map(session -> session.clear(chosen)));
    removed
        .filter(names -> !names.isEmpty())
        .ifPresent(names -> clearings.fire(new VariablesCleared(id, names)));
    return removed;
  }

  /** Returns the cancelled operations' ids, or nothing if there is no such session. */
  public Optional<List<String>> interrupt(SessionId id) {
    if (sessions.stored().ids().contains(id)) {
      return Optional.of(List.of());
    }
    return find(id).map(holder -> List.copyOf(asJava(holder.interruptAll())));
  }

  /** Returns whether there was such a session. */
  public boolean close(SessionId id) {
    return sessions.stored().remove(id, true) || closeLive(id);
  }

  /** Unlike {@link #close}, this leaves the id free for the session to be opened again. */
  public void suspend(SessionId id) {
    closeLive(id, true);
  }

  boolean closeLive(SessionId id) {
    return closeLive(id, false);
  }

  private boolean closeLive(SessionId id, boolean mayReopen) {
    Optional<SessionHolder> holder = find(id);
    try {
      holder.ifPresent(
          found ->
              SparkConnectService$.MODULE$.sessionManager().closeSession(found.key(), mayReopen));
    } catch (SparkIllegalStateException e) {
      // Its client or the idle timer may close it at the same moment.
      if (!ALREADY_CLOSED.equals(e.getCondition())) {
        throw e;
      }
    }
    return holder.isPresent();
  }

  private Optional<SessionHolder> find(SessionId id) {
    return sessions.find(id).map(Session::holder);
  }

  // Spark keeps an operation that has ended until its client releases it.
  private static boolean hasEnded(ExecuteStatus status) {
    return status instanceof ExecuteStatus.Finished$
        || status instanceof ExecuteStatus.Failed$
        || status instanceof ExecuteStatus.Canceled$
        || status instanceof ExecuteStatus.Closed$;
  }

  private static SessionId id(SessionKey key) {
    return new SessionId(key.userId(), key.sessionId());
  }
}
