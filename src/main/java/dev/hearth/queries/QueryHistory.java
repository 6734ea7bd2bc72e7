package dev.hearth.queries;

import dev.hearth.common.CurrentQuery;
import dev.hearth.common.SessionId;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import jakarta.inject.Singleton;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The running queries, and the last thousand that ended. */
@Singleton
public final class QueryHistory {
  static final int KEPT = 1_000;

  /** The total size of the ended queries' plans. The oldest queries lose theirs first. */
  static final int PLAN_CHARACTERS = 4 << 20;

  private final UsageByUser usage;
  private final boolean enabled;
  private final Map<String, TrackedQuery> byId = new ConcurrentHashMap<>();

  /** The newest first. */
  private final Deque<TrackedQuery> ended = new ArrayDeque<>();

  QueryHistory(UsageByUser usage, QueriesConfig config) {
    this.usage = usage;
    this.enabled = config.enabled();
  }

  /** In no order. An errand shows while it runs, so that one which is stuck can be cancelled. */
  public Stream<TrackedQuery> listed() {
    return byId.values().stream().filter(query -> query.isListed() || isRunningErrand(query));
  }

  public Optional<TrackedQuery> find(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** The query that the calling thread is working for. */
  public Optional<TrackedQuery> current() {
    return CurrentQuery.id().flatMap(this::find);
  }

  /** How many schema requests run a job or Python, for each session that has any. */
  public Map<SessionId, Integer> runningSchemaRequests() {
    return listed()
        .filter(query -> query.kind() == Kind.SCHEMA && query.state() == State.RUNNING)
        .collect(Collectors.toMap(TrackedQuery::session, query -> 1, Integer::sum));
  }

  /** The session's running queries, including unlisted schema requests. */
  List<TrackedQuery> runningIn(SessionId session) {
    return byId.values().stream()
        .filter(query -> query.session().equals(session) && query.state() == State.RUNNING)
        .toList();
  }

  /**
   * Registers a query. Clients send schema requests all the time, so one is listed only once it
   * runs a job or Python.
   */
  void begin(TrackedQuery query) {
    byId.put(query.id(), query);
    if (query.kind() != Kind.SCHEMA) {
      list(query);
    }
  }

  /** Registers an execution that is kept and counted only if it does some work, or fails. */
  void beginErrand(TrackedQuery query) {
    byId.put(query.id(), query);
  }

  void list(TrackedQuery query) {
    if (enabled && query.list()) {
      usage.add(query.session().userId(), 1, Cost.NOTHING);
    }
  }

  void charge(TrackedQuery query, Cost cost) {
    query.add(cost);
    if (query.isListed()) {
      usage.add(query.session().userId(), 0, cost);
    }
  }

  void end(TrackedQuery query, State outcome, @Nullable String error) {
    try {
      if (query.kind() == Kind.EXECUTION && outcome != State.FINISHED) {
        list(query);
      }
      query.end(outcome, error);
    } finally {
      file(query);
    }
  }

  /**
   * Releases the secrets of closed sessions, and drops the plans beyond {@link #PLAN_CHARACTERS}.
   */
  void tidy() {
    List<TrackedQuery> newestFirst;
    synchronized (ended) {
      newestFirst = List.copyOf(ended);
    }
    long characters = 0;
    for (TrackedQuery query : newestFirst) {
      query.texts().sealIfDue();
      characters += query.texts().planLength();
      if (characters > PLAN_CHARACTERS) {
        query.texts().dropPlan();
      }
    }
  }

  private boolean isRunningErrand(TrackedQuery query) {
    return enabled && query.kind() == Kind.EXECUTION && query.state() == State.RUNNING;
  }

  private void file(TrackedQuery query) {
    if (!query.isListed()) {
      byId.remove(query.id());
      return;
    }
    synchronized (ended) {
      ended.addFirst(query);
      if (ended.size() > KEPT) {
        byId.remove(ended.removeLast().id());
      }
    }
  }
}
