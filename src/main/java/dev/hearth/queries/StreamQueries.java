package dev.hearth.queries;

import dev.hearth.common.CurrentQuery;
import dev.hearth.common.SessionId;
import dev.hearth.connect.RunningStream;
import dev.hearth.connect.StreamScope;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.text.RequestText;
import dev.hearth.secrecy.setup.Masking;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.session.StreamCancelled;
import dev.hearth.workers.cluster.DriverWorkers;
import dev.hearth.workers.output.FunctionErrors;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.jspecify.annotations.Nullable;

/** Records each stream as one query, for as long as it runs. */
@Singleton
public final class StreamQueries implements StreamScope {
  private static final String CANCELLED = "It was cancelled, by its user or an operator.";

  private final QueryHistory history;
  private final Masking masking;
  private final Sessions sessions;
  private final DriverWorkers workers;
  private final Event<StreamCancelled> cancels;

  /**
   * For each stream, the query ids that its Python workers may carry: its own, and that of the
   * request which started it.
   */
  private final Map<StreamExecution, Set<String>> queryIds = new ConcurrentHashMap<>();

  StreamQueries(
      QueryHistory history,
      Masking masking,
      Sessions sessions,
      DriverWorkers workers,
      Event<StreamCancelled> cancels) {
    this.cancels = cancels;
    this.history = history;
    this.masking = masking;
    this.sessions = sessions;
    this.workers = workers;
  }

  @Override
  public @Nullable Object aroundStream(
      RunningStream run, SessionId owner, Supplier<@Nullable Object> work) {
    StreamExecution stream = run.execution();
    Optional<Session> session = sessions.find(owner);
    if (session.isEmpty() || owner.isInternal()) {
      return work.get();
    }
    String text = RequestText.ofStream(history.current().map(TrackedQuery::text).orElse(""));
    TrackedQuery query =
        new TrackedQuery(owner, Kind.STREAM, masking.of(session.get()), () -> text);
    query.stopWith(
        () -> {
          cancels.fire(new StreamCancelled(owner, CANCELLED));
          run.endNow(CANCELLED);
        });
    query.idleWhen(() -> stream.status().message().startsWith("Waiting for"));
    queryIds.put(stream, Set.of(query.id(), CurrentQuery.id().orElse("none")));
    history.begin(query);
    try (QueryAttribution mark =
        new QueryAttribution(stream.sparkSession().sparkContext(), query)) {
      return work.get();
    } finally {
      queryIds.remove(stream);
      if (query.wasCancelled()) {
        run.noteCancelled(CANCELLED);
      }
      if (!sessions.find(owner).equals(session)) {
        history.end(query, State.CANCELLED, run.reason().orElse(RequestQueries.SESSION_ENDED));
      } else if (run.failure().isPresent()) {
        history.end(query, State.FAILED, redacted(run.failure().get(), session.get()));
      } else {
        State outcome = run.reason().isPresent() ? State.CANCELLED : State.FINISHED;
        history.end(query, outcome, run.reason().orElse(null));
      }
    }
  }

  /** An error as the history would show it to a viewer: masked, cut, and without printed lines. */
  public String shown(Throwable error, Session session) {
    return ShortError.of(redacted(error, session), masking.of(session).mask()).message();
  }

  private static String redacted(Throwable error, Session session) {
    // A stream's getMessage() ends with its offsets and plan, which would push the cause out.
    String text =
        error instanceof StreamingQueryException ofStream
            ? ofStream.message()
            : Objects.requireNonNullElse(error.getMessage(), error.getClass().getName());
    return RequestText.redactError(text, session.holder().session().sessionState().conf());
  }

  @Override
  public @Nullable Object aroundBatch(StreamExecution stream, Supplier<@Nullable Object> work) {
    return FunctionErrors.quotingStream(
        workers.output(), queryIds.getOrDefault(stream, Set.of()), work);
  }
}
