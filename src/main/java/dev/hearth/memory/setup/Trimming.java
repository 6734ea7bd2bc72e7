package dev.hearth.memory.setup;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.sun.management.ThreadMXBean;
import dev.hearth.common.Repeater;
import dev.hearth.session.RequestScope;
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
import org.apache.spark.sql.execution.ui.SQLExecutionUIData;
import org.apache.spark.sql.execution.ui.SparkPlanGraphWrapper;
import org.apache.spark.util.kvstore.KVStore;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Bounds in bytes what Spark bounds by count: the plan caches, and the history of queries. A
 * request leaves no more than it has brought or allocated, so nothing is measured until that adds
 * up.
 */
@Singleton
public final class Trimming implements RequestScope {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final long STEP = HEAP / 8;
  private static final long HISTORY = HEAP / 32;

  private final Holdings holdings;
  private final AtomicLong growth = new AtomicLong();
  private final Repeater trimmer;

  Trimming(Holdings holdings) {
    this.holdings = holdings;
    this.trimmer = new Repeater("hearth-memory-trim", Duration.ofMinutes(1), this::trim);
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    try {
      return work.get();
    } finally {
      long brought = request.message() == null ? 0 : request.message().getSerializedSize();
      long bytes = brought + THREADS.getCurrentThreadAllocatedBytes() - before;
      holdings.of(request.session()).mayGrow(bytes);
      if (growth.addAndGet(bytes) > STEP) {
        trimmer.runSoon();
      }
    }
  }

  @PreDestroy
  void close() {
    trimmer.close();
  }

  private void trim() throws Exception {
    if (growth.getAndSet(0) > 0) {
      holdings.trimCaches();
      var context = SparkContext$.MODULE$.getActive();
      if (context.isDefined()) {
        trimHistory(context.get().statusStore().store());
      }
    }
  }

  /** Forgets the finished queries with the longest plans and confs. Many share their confs. */
  private static void trimHistory(KVStore history) throws Exception {
    List<SQLExecutionUIData> queries = Lists.newArrayList(history.view(SQLExecutionUIData.class));
    queries.sort(Comparator.comparingLong(query -> planBytes(query) + confBytes(query)));
    Set<String> counted = Sets.newIdentityHashSet();
    long bytes = 0;
    for (SQLExecutionUIData query : queries) {
      bytes += planBytes(query) + confs(query).filter(counted::add).mapToLong(String::length).sum();
      if (bytes > HISTORY && query.completionTime().isDefined()) {
        history.delete(SQLExecutionUIData.class, query.executionId());
        history.delete(SparkPlanGraphWrapper.class, query.executionId());
      }
    }
  }

  /** The plan's graph repeats its text. */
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
