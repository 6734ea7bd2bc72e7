package dev.hearth.memory.setup;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.sun.management.ThreadMXBean;
import dev.hearth.common.Repeater;
import dev.hearth.session.RequestScope;
import dev.hearth.spark.hooks.inventory.MemoryHooks;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.connect.service.ExecuteInfo;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.apache.spark.sql.execution.ui.SQLExecutionUIData;
import org.apache.spark.sql.execution.ui.SparkPlanGraphWrapper;
import org.apache.spark.util.kvstore.KVStore;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Bounds in bytes what Spark bounds only by count: the plan caches, the Spark UI's history of
 * queries, and the records of abandoned operations. It trims each minute, and sooner once requests
 * have sent or allocated enough to make these grow.
 */
@Singleton
public final class CacheTrimmer implements RequestScope {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final long TRIM_AFTER_BYTES = HEAP / 8;
  private static final long HISTORY_BYTES = HEAP / 32;

  private final MemoryBudget budget;
  private final AtomicLong growth = new AtomicLong();
  private final Repeater trimmer;

  /** Until the first request, Spark may still be starting. */
  private volatile boolean hasServed;

  CacheTrimmer(MemoryBudget budget) {
    this.budget = budget;
    this.trimmer = new Repeater("hearth-memory-trim", Duration.ofMinutes(1), this::trim);
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    hasServed = true;
    long before = THREADS.getCurrentThreadAllocatedBytes();
    try {
      return work.get();
    } finally {
      long sent = request.message() == null ? 0 : request.message().getSerializedSize();
      long bytes = sent + THREADS.getCurrentThreadAllocatedBytes() - before;
      budget.of(request.session()).mayGrow(bytes);
      if (growth.addAndGet(bytes) > TRIM_AFTER_BYTES) {
        trimmer.runSoon();
      }
    }
  }

  @PreDestroy
  void close() {
    trimmer.close();
  }

  void trim() throws Exception {
    growth.set(0);
    var context = SparkContext$.MODULE$.getActive();
    if (context.isDefined() && hasServed) {
      budget.trimCaches();
      trimHistory(context.get().statusStore().store());
      // Spark keeps 10,000 of these records, beyond their sessions, and never reads their plans.
      MemoryHooks.ABANDONED_OPERATIONS
          .of(SparkConnectService$.MODULE$.executionManager())
          .asMap()
          .replaceAll((key, info) -> info.request().hasPlan() ? withoutPlan(info) : info);
    }
  }

  private static ExecuteInfo withoutPlan(ExecuteInfo info) {
    return new ExecuteInfo(
        info.request().toBuilder().clearPlan().build(),
        info.userId(),
        info.sessionId(),
        info.operationId(),
        info.jobTag(),
        info.sparkSessionTags(),
        info.reattachable(),
        info.status(),
        info.terminationReason(),
        info.creationTimeNs(),
        info.lastAttachedRpcTimeNs(),
        info.closedTimeNs());
  }

  /** Deletes the largest finished queries. A conf value that several queries share counts once. */
  private static void trimHistory(KVStore history) throws Exception {
    List<SQLExecutionUIData> queries = Lists.newArrayList(history.view(SQLExecutionUIData.class));
    queries.sort(Comparator.comparingLong(query -> planBytes(query) + confBytes(query)));
    Set<String> counted = Sets.newIdentityHashSet();
    long bytes = 0;
    for (SQLExecutionUIData query : queries) {
      bytes += planBytes(query) + confs(query).filter(counted::add).mapToLong(String::length).sum();
      if (bytes > HISTORY_BYTES && query.completionTime().isDefined()) {
        history.delete(SQLExecutionUIData.class, query.executionId());
        history.delete(SparkPlanGraphWrapper.class, query.executionId());
      }
    }
  }

  /** The history holds a plan's text about three times, since the graph's nodes repeat it. */
  private static long planBytes(SQLExecutionUIData query) {
    return 3L * Strings.nullToEmpty(query.physicalPlanDescription()).length();
  }

  private static long confBytes(SQLExecutionUIData query) {
    return confs(query).mapToLong(String::length).sum();
  }

  private static Stream<String> confs(SQLExecutionUIData query) {
    return Stream.ofNullable(query.modifiedConfigs())
        .flatMap(confs -> CollectionConverters.asJava(confs).values().stream());
  }
}
