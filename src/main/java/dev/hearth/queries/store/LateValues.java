package dev.hearth.queries.store;

import com.google.common.collect.Maps;
import dev.hearth.common.SessionId;
import dev.hearth.queries.QueryFacts;
import dev.hearth.secrecy.Mask;
import dev.hearth.secrecy.setup.SessionSecrets;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Masks a value in the queries that were stored before their session set it. */
final class LateValues {
  /** How many of the session's latest queries are searched. */
  private static final int QUERIES = 1_000;

  /** How long a closed session's values are held for a file that cannot be written. */
  private static final Duration PATIENCE = Duration.ofHours(1);

  private static final class Watch {
    final SessionSecrets secrets;
    Mask applied = Mask.NONE;
    Set<String> appliedIds = Set.of();

    Watch(SessionSecrets secrets) {
      this.secrets = secrets;
    }
  }

  private final Map<SessionId, Watch> sessions = new ConcurrentHashMap<>();

  void watch(SessionId session, SessionSecrets secrets) {
    sessions.put(session, new Watch(secrets));
  }

  /** Hides a value from a reader at once, while it may still be on disk. */
  QueryFacts masked(QueryFacts stored) {
    Watch watch = sessions.get(stored.session());
    return watch == null ? stored : stored.masked(watch.secrets.mask());
  }

  synchronized void applyTo(HistoryFile file) {
    sessions.forEach(
        (session, watch) -> {
          boolean closed = watch.secrets.closedBefore(Duration.ZERO);
          boolean done =
              watch.secrets.mask().equals(watch.applied)
                  || file.use(stored -> apply(session, watch, stored)).isPresent();
          if ((closed && done) || watch.secrets.closedBefore(PATIENCE)) {
            sessions.remove(session, watch);
          }
        });
  }

  private static boolean apply(SessionId session, Watch watch, StoredQueries stored)
      throws IOException {
    Mask whole = watch.secrets.mask();
    Map<String, String> values = watch.secrets.byId();
    Map<String, String> fresh = Maps.filterKeys(values, id -> !watch.appliedIds.contains(id));
    Mask mask = Mask.of(fresh.values());
    long before = Long.MAX_VALUE;
    for (int seen = 0; seen < QUERIES && !fresh.isEmpty(); seen += StoredQueries.STEP) {
      List<QueryFacts> step = stored.mask(QueryFilter.of(session, before), mask);
      if (step.isEmpty()) {
        break;
      }
      before = QueryFilter.micros(step.get(step.size() - 1).startTime());
    }
    if (before != Long.MAX_VALUE) {
      stored.eraseLog();
    }
    watch.applied = whole;
    watch.appliedIds = Set.copyOf(values.keySet());
    return true;
  }
}
