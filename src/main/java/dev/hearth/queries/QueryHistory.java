package dev.hearth.queries;

import com.google.common.collect.MapMaker;
import com.google.common.util.concurrent.AtomicLongMap;
import dev.hearth.common.CurrentQuery;
import dev.hearth.common.SessionId;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.workers.output.OutputLine;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queries that are in memory: those that run, and those that have just ended. {@code
 * store.KeptHistory} takes them from here to the disk.
 */
@Singleton
public final class QueryHistory {
  /** How many ended queries may wait for a disk that fails. */
  static final int MAX_ENDED = 1_000;

  /** A query's plan, its last tasks' costs and its last lines arrive a little after its end. */
  private static final Duration LAST_EVENTS = Duration.ofSeconds(3);

  /** Stores the present state of some queries. */
  public interface Saver {
    void save(List<QueryFacts> queries) throws IOException;
  }

  private final UsageByUser usage;
  private final boolean enabled;
  private final Map<String, TrackedQuery> byId = new ConcurrentHashMap<>();

  private final AtomicLongMap<State> outcomes = AtomicLongMap.create();

  /** By the id of the request that started each, under which its foreachBatch function prints. */
  private final Map<String, TrackedQuery> streams = new MapMaker().weakValues().makeMap();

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

  /** How many listed queries have ended so since the start. */
  public long endedAs(State outcome) {
    return outcomes.get(outcome);
  }

  /**
   * Saves the queries that have changed, and returns their number. It then lets go of those to
   * which nothing more will happen. One thread calls it at a time.
   */
  public int saveChanges(Saver saver) throws IOException {
    List<TrackedQuery> due =
        byId.values().stream().filter(query -> query.isListed() && query.takeChange()).toList();
    try {
      saver.save(due.stream().map(TrackedQuery::facts).toList());
    } catch (Throwable e) {
      due.forEach(TrackedQuery::noteChange);
      throw e;
    }
    synchronized (ended) {
      while (!ended.isEmpty() && ended.getLast().isSavedAndEndedFor(LAST_EVENTS)) {
        byId.remove(ended.removeLast().id());
      }
    }
    return due.size();
  }

  /** The session's running queries, including unlisted schema requests. */
  List<TrackedQuery> runningIn(SessionId session) {
    return byId.values().stream()
        .filter(query -> query.session().equals(session) && query.state() == State.RUNNING)
        .toList();
  }

  /**
   * Registers a query. Clients send schema requests all the time, so one is listed only once it
   * runs a job or Python. A stream gets the labels of the request that starts it.
   */
  void begin(TrackedQuery query) {
    if (query.kind() == Kind.STREAM) {
      current()
          .ifPresent(
              request -> {
                query.setLabels(request.facts().texts().labels());
                streams.put(request.id(), query);
              });
    }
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

  /** Adds a line to the output of the query whose worker printed it. */
  void print(SessionId session, OutputLine line) {
    Stream.of(byId.get(line.queryId()), streams.get(line.queryId()))
        .filter(query -> query != null && query.session().equals(session))
        .forEach(query -> query.print(line));
  }

  private boolean isRunningErrand(TrackedQuery query) {
    return enabled && query.kind() == Kind.EXECUTION && query.state() == State.RUNNING;
  }

  private void file(TrackedQuery query) {
    if (!query.isListed()) {
      byId.remove(query.id());
      return;
    }
    outcomes.incrementAndGet(query.state());
    synchronized (ended) {
      ended.addFirst(query);
      if (ended.size() > MAX_ENDED) {
        byId.remove(ended.removeLast().id());
      }
    }
  }
}
