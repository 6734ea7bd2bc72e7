package dev.hearth.queries;

import dev.hearth.common.CurrentQuery;
import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.QueryHooks;
import dev.hearth.workers.cluster.DriverWorkers;
import dev.hearth.workers.output.FunctionErrors;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkContext$;
import org.apache.spark.scheduler.TaskSet;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Connects the query history to Spark's task scheduler, Python planners and interrupts. */
@Singleton
final class QuerySetup implements SparkCustomizer {
  private final QueryHistory history;
  private final QueryEvents events;
  private final DriverWorkers workers;

  QuerySetup(QueryHistory history, QueryEvents events, DriverWorkers workers) {
    this.history = history;
    this.events = events;
    this.workers = workers;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.append("spark.sql.extensions", ListWhenPlanned.class.getName());
    setup.hook(QueryHooks.SUBMIT_TASKS, this::submit);
    setup.hook(QueryHooks.PYTHON_PLANNER, this::planInPython);
    setup.hook(QueryHooks.INTERRUPT_SESSION, this::interrupt);
    if (setup.isLocal()) {
      setup.hook(QueryHooks.TASK, call -> FunctionErrors.quoting(workers.output(), call::proceed));
    }
  }

  void start(@Observes EngineStarted event, QueriesConfig config) {
    if (config.enabled()) {
      SparkContext$.MODULE$.getActive().get().addSparkListener(events);
    }
  }

  private @Nullable Object submit(Call call) {
    TaskSet tasks = call.argument(0);
    Optional.ofNullable(tasks.properties())
        .map(properties -> properties.getProperty(CurrentQuery.PROPERTY))
        .flatMap(history::find)
        .ifPresent(
            query -> {
              history.list(query);
              events.expect(tasks.stageId(), query);
              // A further attempt repeats tasks that are counted already.
              query.addTasks(tasks.stageAttemptId() == 0 ? tasks.tasks().length : 0);
            });
    return call.proceed();
  }

  private @Nullable Object planInPython(Call call) {
    Optional<TrackedQuery> query = history.current();
    query.ifPresent(history::list);
    Stopwatch began = Stopwatch.start();
    try {
      return FunctionErrors.quoting(workers.output(), call::proceed);
    } finally {
      query.ifPresent(one -> history.charge(one, new Cost(0, 0, 0, began.elapsed().toMillis())));
    }
  }

  /**
   * Extends interruptAll, from a client or the admin API, to schema requests. Spark itself stops
   * executions and streams.
   */
  private Seq<String> interrupt(Call call) {
    SessionHolder holder = call.self();
    SessionId session = new SessionId(holder.userId(), holder.sessionId());
    List<String> ids = new ArrayList<>();
    for (TrackedQuery query : history.runningIn(session)) {
      if (query.kind() != Kind.SCHEMA) {
        query.noteCancelled();
      } else if (query.cancel()) {
        ids.add(query.id());
      }
    }
    ids.addAll(CollectionConverters.asJava(call.<Seq<String>>proceed()));
    return CollectionConverters.asScala(ids).toSeq();
  }
}
