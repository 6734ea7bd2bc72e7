package dev.hearth.memory.setup;

import com.google.common.collect.MapMaker;
import dev.hearth.spark.hooks.ObjectGraph;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connect.execution.ExecuteResponseObserver;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.apache.spark.sql.internal.SessionState;
import org.jspecify.annotations.Nullable;
import org.sparkproject.guava.cache.Cache;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/**
 * The heap that one session keeps, measured by walking its objects. A walk takes time, so between
 * walks each request adds to an upper bound, and the next walk comes when that bound matters.
 *
 * <p>Counting the bytes of requests instead would miss most of it: large local frames arrive as
 * hashes, SQL scripts make views, and a view keeps the dropped views that it was built on.
 */
final class SessionMemory {
  /** The size of a new session. */
  static final long EMPTY = 200 << 10;

  private static final long HEAVY = 16 << 20;

  final String user;

  /** Its global views, streams' views and cached frames. They count even after its end. */
  private final Set<Object> published =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  private final AtomicLong growth = new AtomicLong();
  private volatile @Nullable SessionHolder holder;
  private volatile long kept = EMPTY;
  private volatile long cached;

  SessionMemory(SessionHolder holder) {
    this.user = holder.userId();
    this.holder = holder;
  }

  long kept() {
    return kept;
  }

  /** The bytes of the plan cache and of recent errors, which hold plans too. */
  long cached() {
    return cached;
  }

  /**
   * The most that the session may have grown since the last walk. Zero if it cannot have changed.
   */
  long growth() {
    return growth.get();
  }

  void mayGrow(long bytes) {
    growth.addAndGet(Math.max(1, bytes));
  }

  void publish(Object thing) {
    published.add(thing);
  }

  boolean hasPublished() {
    return published.iterator().hasNext();
  }

  /** Whether the session has ended and left no global view or cached frame. */
  boolean isGone() {
    return holder == null && !hasPublished();
  }

  void end() {
    SessionHolder session = holder;
    if (session != null && kept + cached + growth() > HEAVY) {
      dropCaches();
      empty(session.session().sessionState());
    }
    holder = null;
    cached = 0;
    mayGrow(1);
  }

  void dropCaches() {
    SessionHolder session = holder;
    if (session != null) {
      caches(session).forEach(Cache::invalidateAll);
    }
    cached = 0;
  }

  /** Measures the session, and returns the bytes that keeping this object too would add. */
  synchronized long measureWith(Object thing) {
    long grown = growth.get();
    SessionHolder session = holder;
    List<Cache<?, ?>> caches = session == null ? List.of() : caches(session);
    List<?> operations = session == null ? List.of() : operations(session);
    ObjectGraph graph =
        new ObjectGraph(
            one ->
                one instanceof Cache
                    ? caches.contains(one)
                    : SharedObjects.isOutside(one, session));
    long own = session == null ? 0 : Math.max(EMPTY, graph.add(session));
    kept = own + graph.add(operations) + graph.add(published.toArray());
    long added = graph.add(thing);
    cached =
        caches.stream().mapToLong(cache -> graph.add(cache.asMap().entrySet().toArray())).sum();
    growth.addAndGet(-grown);
    // These can disappear without a request of this session, so the next check measures again.
    if (!operations.isEmpty() || hasPublished()) {
      mayGrow(1);
    }
    return added;
  }

  /** Measures the session, unless another thread has just done so. */
  synchronized void measure() {
    if (growth() > 0) {
      measureWith(List.of());
    }
  }

  /**
   * Frees an ended session's data. The session itself may stay on the heap, since a pooled thread
   * that was created during one of its requests refers to it.
   */
  private static void empty(SessionState state) {
    state.catalog().clearTempTables();
    state.functionRegistry().clear();
    state.tableFunctionRegistry().clear();
    state.conf().settings().values().removeIf(value -> value.length() > EMPTY);
  }

  private static List<Cache<?, ?>> caches(SessionHolder session) {
    Cache<Relation, LogicalPlan> plans =
        OptionConverters.toJava(session.getPlanCache()).orElse(null);
    return plans == null
        ? List.of(session.errorIdToError())
        : List.of(plans, session.errorIdToError());
  }

  /** Spark keeps a request and the end of its result for minutes after its client has gone. */
  private static List<ExecuteResponseObserver<?>> operations(SessionHolder session) {
    return CollectionConverters.asJava(
            SparkConnectService$.MODULE$.executionManager().listExecuteHolders())
        .stream()
        .filter(operation -> operation.sessionHolder().key().equals(session.key()))
        .<ExecuteResponseObserver<?>>map(operation -> operation.responseObserver())
        .toList();
  }
}
