package dev.hearth.memory.setup;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.memory.MemoryErrors;
import dev.hearth.memory.guard.Guard;
import dev.hearth.memory.guard.Work;
import dev.hearth.memory.guard.Workload;
import dev.hearth.session.RequestScope;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.MemoryHooks;
import jakarta.inject.Singleton;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecutionThreadLocalCaptured;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Registers each request and its helper threads with the guard, and turns their lack of memory into
 * an INSUFFICIENT_MEMORY error.
 */
@Singleton
public final class GuardedRequests implements RequestScope, SparkCustomizer {
  private static final Logger LOG = LoggerFactory.getLogger(GuardedRequests.class);

  private final Workload workload;
  private final AtomicLong queries = new AtomicLong();

  GuardedRequests(Guard guard) {
    this.workload = guard.workload();
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(MemoryHooks.QUERY_HELPER, this::help);
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> body) {
    // Spark enters a session again from within a request.
    if (workload.current().isPresent()) {
      return body.get();
    }
    SparkContext context = request.session().holder().session().sparkContext();
    String query = Long.toString(queries.incrementAndGet());
    context.setLocalProperty(Work.QUERY_PROPERTY, query);
    try {
      return guarded(query, Work.Kind.REQUEST, body);
    } finally {
      context.setLocalProperty(Work.QUERY_PROPERTY, null);
    }
  }

  private @Nullable Object help(Call call) {
    SQLExecutionThreadLocalCaptured caller = call.self();
    String query = Work.queryOf(caller.localProps()::getProperty);
    return guarded(query, Work.Kind.HELPER, call::proceed);
  }

  private @Nullable Object guarded(String query, Work.Kind kind, Supplier<@Nullable Object> body) {
    Work work = workload.begin(query, kind);
    try {
      return body.get();
    } catch (Throwable e) {
      throw SparkErrors.rethrow(work.isStopped() ? MemoryErrors.inDriver() : explain(e));
    } finally {
      workload.end(work);
    }
  }

  private static Throwable explain(Throwable error) {
    // Clients tell by its type that a stream has failed.
    if (error instanceof StreamingQueryException) {
      return error;
    }
    if (MemoryErrors.shortageIn(error).isPresent()) {
      LOG.warn("A request ran out of memory", MemoryErrors.shortageIn(error).get());
      return MemoryErrors.inDriver();
    }
    return MemoryErrors.explanationIn(error).orElse(error);
  }
}
