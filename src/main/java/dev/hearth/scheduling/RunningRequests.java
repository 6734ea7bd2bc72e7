package dev.hearth.scheduling;

import static dev.hearth.quotas.Quota.MAX_QUERY_SECONDS;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.Repeater;
import dev.hearth.common.Stopwatch;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.EngineStopping;
import dev.hearth.queries.QueryHistory;
import dev.hearth.queries.TrackedQuery;
import dev.hearth.quotas.Quotas;
import dev.hearth.session.RequestScope;
import dev.hearth.session.Sessions;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkException;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.Command.CommandTypeCase;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.jspecify.annotations.Nullable;
import scala.Function0;

/**
 * Marks each request's work with its owner, and stops all of it when the request fails, is
 * cancelled, passes {@code maxQuerySeconds}, or has nobody left to answer.
 */
@Singleton
public final class RunningRequests implements RequestScope {
  private static final Duration PATROL_PAUSE = Duration.ofMillis(200);

  private static final Set<CommandTypeCase> STREAM_COMMANDS =
      Set.of(
          CommandTypeCase.WRITE_STREAM_OPERATION_START,
          CommandTypeCase.STREAMING_QUERY_COMMAND,
          CommandTypeCase.STREAMING_QUERY_MANAGER_COMMAND,
          CommandTypeCase.STREAMING_QUERY_LISTENER_BUS_COMMAND);

  private record Watched(
      Request request,
      Thread thread,
      CallOrigins.Origin origin,
      Stopwatch age,
      Optional<TrackedQuery> query) {}

  private final Quotas quotas;
  private final Sessions sessions;
  private final QueryHistory history;
  private final Map<RequestWork, Watched> running = new ConcurrentHashMap<>();

  /** Not inherited, because a stream's thread outlives the request that starts it. */
  @SuppressWarnings("ThreadLocalUsage") // There is one of this bean.
  private final ThreadLocal<@Nullable RequestWork> current = new ThreadLocal<>();

  private volatile @Nullable Repeater patrol;

  RunningRequests(Quotas quotas, Sessions sessions, QueryHistory history) {
    this.history = history;
    this.quotas = quotas;
    this.sessions = sessions;
  }

  void start(@Observes EngineStarted event) {
    patrol =
        new Repeater("hearth-request-patrol", PATROL_PAUSE, () -> running.forEach(this::check));
  }

  void stop(@Observes EngineStopping event) {
    Repeater started = patrol;
    if (started != null) {
      started.close();
    }
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> body) {
    if (request.message() instanceof ConfigRequest) {
      return body.get();
    }
    SparkContext context = request.session().holder().session().sparkContext();
    String tag = "hearth-request-" + UUID.randomUUID();
    RequestWork work = new RequestWork(() -> cancelJobs(context, tag));
    Owners.markThread(context, request.session().id());
    context.addJobTag(tag);
    // Spark sets this for Execute alone. Without it, a cancelled task that sleeps keeps its slot.
    context.setInterruptOnCancel(true);
    Optional<TrackedQuery> query = history.current();
    query.ifPresent(one -> one.stopWith(() -> work.cancel(cancelled())));
    running.put(
        work,
        new Watched(request, Thread.currentThread(), CallOrigins.take(), Stopwatch.start(), query));
    try {
      return perform(work, body);
    } catch (Throwable e) {
      // Spark would leave the request's subqueries and pooled planners running.
      work.stop();
      throw SparkErrors.rethrow(work.reason().map(Throwable.class::cast).orElse(e));
    } finally {
      running.remove(work);
      context.removeJobTag(tag);
      Owners.unmarkThread(context);
    }
  }

  /** Wraps a job for another thread, so that it is stopped with the calling thread's request. */
  Function0<@Nullable Object> asPartOfCurrent(Function0<@Nullable Object> part) {
    RequestWork work = current.get();
    return work == null ? part : () -> perform(work, part::apply);
  }

  private @Nullable Object perform(RequestWork work, Supplier<@Nullable Object> part) {
    current.set(work);
    work.join();
    try {
      return part.get();
    } finally {
      work.leave();
      current.remove();
    }
  }

  private void check(RequestWork work, Watched watched) {
    // Spark interrupts only the request's own thread. That cannot react while it waits for a lock
    // which one of the request's pooled planners holds.
    if (work.isStopped() || watched.thread().isInterrupted()) {
      work.stop();
    } else {
      reasonToCancel(watched)
          .ifPresent(
              reason -> {
                watched.query().ifPresent(TrackedQuery::noteCancelled);
                work.cancel(reason);
              });
    }
  }

  /** An error with the same condition that Spark gives an interrupted execution. */
  private static Exception cancelled() {
    return SparkErrors.of(
        ErrorCondition.OPERATION_CANCELED, "The query was cancelled, by its user or an operator.");
  }

  private Optional<Exception> reasonToCancel(Watched watched) {
    Request request = watched.request();
    if (VanishedClients.hasAbandoned(request, watched.origin())) {
      return Optional.of(new SparkException("The client no longer waits for this request."));
    }
    // Closing a session cancels its executions, and nothing else.
    if (request.message() instanceof AnalyzePlanRequest
        && !sessions.find(request.session().id()).equals(Optional.of(request.session()))) {
      return Optional.of(new SparkException("The request's session was closed."));
    }
    String user = request.session().id().userId();
    long seconds = quotas.valueFor(MAX_QUERY_SECONDS, user).orElse(Long.MAX_VALUE);
    return watched.age().elapsed().toSeconds() >= seconds && !belongsToStream(watched)
        ? Optional.of(quotas.exceeded(MAX_QUERY_SECONDS, user))
        : Optional.empty();
  }

  /** Whether it starts, controls or awaits a stream, or a stream's function has sent it. */
  private static boolean belongsToStream(Watched watched) {
    if (watched.origin().fromStream()) {
      return true;
    }
    return watched.request().message() instanceof ExecutePlanRequest execute
        && STREAM_COMMANDS.contains(execute.getPlan().getCommand().getCommandTypeCase());
  }

  private static void cancelJobs(SparkContext context, String tag) {
    if (!context.isStopped()) {
      context.cancelJobsWithTag(tag, "because its request has ended");
    }
  }
}
