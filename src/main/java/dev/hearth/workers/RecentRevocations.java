package dev.hearth.workers;

import dev.hearth.environment.SessionId;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers for a while what was revoked, because work that was under way may still start workers.
 * Those serve their task and are not kept.
 */
final class RecentRevocations {
  private static final Duration LIFE = Duration.ofSeconds(10);

  private final Map<SessionId, Moment> closed = new ConcurrentHashMap<>();
  private final Map<String, Moment> outdatedSnapshots = new ConcurrentHashMap<>();

  void sessionClosed(SessionId session) {
    closed.put(session, Moment.now());
  }

  /** The worker's latest snapshot holds a value that has since been removed. */
  void outdate(PooledWorker worker) {
    String id = worker.snapshotId();
    if (id != null) {
      outdatedSnapshots.put(id, Moment.now());
    }
  }

  boolean closedAfter(@Nullable SessionId session, Moment moment) {
    Moment at = session == null ? null : closed.get(session);
    return at != null && at.isAfter(moment);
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

  /** An outdated snapshot is remembered for as long as busy workers keep using it. */
  void expire(Collection<PooledWorker> busy) {
    busy.stream().filter(this::isOutdated).forEach(this::outdate);
    closed.values().removeIf(at -> at.olderThan(LIFE));
    outdatedSnapshots.values().removeIf(at -> at.olderThan(LIFE));
  }
}
