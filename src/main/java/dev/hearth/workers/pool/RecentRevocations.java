package dev.hearth.workers.pool;

import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers recent revocations, because work that was already running may still start workers. Such
 * a worker serves its task and is then stopped.
 */
final class RecentRevocations {
  private static final Duration LIFE = Duration.ofSeconds(10);

  private final Map<SessionId, Stopwatch> closed = new ConcurrentHashMap<>();
  private final Map<String, SessionId> outdatedSnapshots = new ConcurrentHashMap<>();

  void sessionClosed(SessionId session) {
    closed.put(session, Stopwatch.start());
  }

  /** Notes that this snapshot holds a variable that has since been removed. */
  void outdate(@Nullable String snapshotId, SessionId session) {
    if (snapshotId != null) {
      outdatedSnapshots.put(snapshotId, session);
    }
  }

  boolean closedAfter(@Nullable SessionId session, Stopwatch moment) {
    Stopwatch at = session == null ? null : closed.get(session);
    return at != null && at.startedAfter(moment);
  }

  boolean isClosed(@Nullable SessionId session) {
    return session != null && closed.containsKey(session);
  }

  Set<SessionId> closedSessions() {
    return Set.copyOf(closed.keySet());
  }

  boolean isOutdated(PooledWorker worker) {
    String id = worker.snapshotId();
    return id != null && outdatedSnapshots.containsKey(id);
  }

  /**
   * Forgets old closes. An outdated snapshot is remembered until its session closes, since a
   * running query may start its first worker at any time.
   */
  void expire() {
    outdatedSnapshots.values().removeIf(closed::containsKey);
    closed.values().removeIf(at -> at.hasRun(LIFE));
  }
}
