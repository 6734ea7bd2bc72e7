package dev.hearth.memory.setup;

import com.google.common.collect.MapMaker;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.internal.SessionState;
import scala.jdk.javaapi.OptionConverters;

/** Counts the heap that one session keeps between its requests. */
final class SessionMemory {
  /** The size of a session that has defined nothing. */
  private static final long EMPTY = 200 << 10;

  private static final long LARGE_SESSION = 16 << 20;
  private static final long LARGE_ERRORS = 1 << 20;

  final String user;
  final DefinitionSizes definitions = new DefinitionSizes();

  /** The bytes in each stream's memory table. Spark keeps a table for a while after its stream. */
  final Map<Object, Long> memoryTables = new MapMaker().weakKeys().makeMap();

  private final SessionHolder holder;
  private final Map<LogicalPlan, Long> planSizes = new MapMaker().weakKeys().makeMap();
  private final AtomicLong errorBytes = new AtomicLong();
  private volatile long keptBytes = EMPTY;
  private volatile long cacheBytes;

  SessionMemory(SessionHolder holder) {
    this.user = holder.userId();
    this.holder = holder;
  }

  /** What only the session's user can free, as of the last {@link #recount}. */
  long keptBytes() {
    return keptBytes;
  }

  /** The plan cache and the recent errors, as of the last {@link #recountCaches}. */
  long cacheBytes() {
    return cacheBytes;
  }

  synchronized void recount() {
    long bytes = EMPTY + definitions.bytes();
    bytes += memoryTables.values().stream().mapToLong(Long::longValue).sum();
    Map<String, String> confs = holder.session().sessionState().conf().settings();
    synchronized (confs) {
      for (Map.Entry<String, String> conf : confs.entrySet()) {
        bytes += conf.getKey().length() + conf.getValue().length();
      }
    }
    keptBytes = bytes;
  }

  /** Spark keeps an error for the client to fetch, and an analysis error refers to its plan. */
  void addError(long requestBytes) {
    errorBytes.addAndGet(requestBytes);
  }

  void recountCaches() {
    holder.errorIdToError().cleanUp();
    if (holder.errorIdToError().size() == 0) {
      errorBytes.set(0);
    }
    long bytes = errorBytes.get();
    if (holder.getPlanCache().isDefined()) {
      for (var entry : holder.getPlanCache().get().asMap().entrySet()) {
        // The key and the plan each hold a copy of the closures that the client sent.
        bytes += 2L * entry.getKey().getSerializedSize();
        bytes += planSizes.computeIfAbsent(entry.getValue(), PlanSize::of);
      }
    }
    cacheBytes = bytes;
  }

  void dropCaches() {
    OptionConverters.toJava(holder.getPlanCache()).ifPresent(plans -> plans.invalidateAll());
    // Small errors stay, because a client may be about to fetch their details.
    if (errorBytes.get() > LARGE_ERRORS) {
      holder.errorIdToError().invalidateAll();
      errorBytes.set(0);
    }
    cacheBytes = 0;
  }

  /**
   * Empties a large session that has ended. A pool's thread that was created during one of its
   * requests keeps a reference to the session for as long as the thread lives.
   */
  void release() {
    dropCaches();
    if (keptBytes > LARGE_SESSION) {
      SessionState state = holder.session().sessionState();
      state.catalog().clearTempTables();
      state.functionRegistry().clear();
      state.tableFunctionRegistry().clear();
      state.conf().settings().values().removeIf(value -> value.length() > EMPTY);
    }
  }
}
