package dev.hearth.queries;

import dev.hearth.common.CurrentQuery;
import dev.hearth.common.SessionId;
import dev.hearth.connect.StreamScope;
import dev.hearth.connect.Streams;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.text.RequestText;
import dev.hearth.secrecy.setup.Masking;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.workers.cluster.DriverWorkers;
import dev.hearth.workers.output.FunctionErrors;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** Records each stream as one query, for as long as it runs. */
@Singleton
final class StreamQueries implements StreamScope {
  private final QueryHistory history;
  private final Masking masking;
  private final Sessions sessions;
  private final DriverWorkers workers;

  /**
   * For each stream, the query ids that its Python workers may carry: its own, and that of the
   * request which started it.
   */
  private final Map<StreamExecution, Set<String>> queryIds = new ConcurrentHashMap<>();

  StreamQueries(QueryHistory history, Masking masking, Sessions sessions, DriverWorkers workers) {
    this.history = history;
    this.masking = masking;
    this.sessions = sessions;
    this.workers = workers;
  }

  @Override
  public @Nullable Object aroundStream(
      StreamExecution stream, SessionId owner, Supplier<@Nullable Object> work) {
    Optional<Session> session = sessions.find(owner);
    if (session.isEmpty() || owner.isInternal()) {
      return work.get();
    }
    String text = RequestText.ofStream(history.current().map(TrackedQuery::text).orElse(""));
    TrackedQuery query =
        new TrackedQuery(owner, Kind.STREAM, masking.of(session.get()), () -> text);
    query.stopWith(() -> Streams.stopSoon(stream));
    query.idleWhen(() -> stream.status().message().startsWith("Waiting for"));
    queryIds.put(stream, Set.of(query.id(), CurrentQuery.id().orElse("none")));
    history.begin(query);
    try (QueryAttribution mark =
        new QueryAttribution(stream.sparkSession().sparkContext(), query)) {
      return work.get();
    } finally {
      queryIds.remove(stream);
      if (!sessions.find(owner).equals(session)) {
        history.end(query, State.CANCELLED, RequestQueries.SESSION_ENDED);
      } else if (stream.exception().isDefined()) {
        // getMessage() ends with the stream's offsets and plan, which would push the cause out.
        String error = stream.exception().get().message();
        SQLConf conf = stream.sparkSession().sessionState().conf();
        history.end(query, State.FAILED, RequestText.redactError(error, conf));
      } else {
        history.end(query, query.wasCancelled() ? State.CANCELLED : State.FINISHED, null);
      }
    }
  }

  @Override
  public @Nullable Object aroundBatch(StreamExecution stream, Supplier<@Nullable Object> work) {
    return FunctionErrors.quotingStream(
        workers.output(), queryIds.getOrDefault(stream, Set.of()), work);
  }
}
