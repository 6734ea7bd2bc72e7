package dev.hearth.queries;

import dev.hearth.connect.Refusals;
import dev.hearth.engine.EngineStopping;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.text.Errands;
import dev.hearth.queries.text.RequestText;
import dev.hearth.secrecy.setup.Masking;
import dev.hearth.secrecy.setup.SessionSecrets;
import dev.hearth.session.RequestScope;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Message;

/**
 * Records each Execute and Analyze request in the history. It is the outermost request step, so
 * that it sees the same error as the client.
 */
@Singleton
public final class RequestQueries implements RequestScope {
  static final String SESSION_ENDED =
      "Its session ended: it was closed, or it expired because its client had been idle for"
          + " spark.connect.session.manager.defaultSessionTimeout.";

  private static final String SERVER_STOPPED =
      "The server was stopped, and the query did not end within hearth.shutdown.grace.";

  private final QueryHistory history;
  private final Masking masking;
  private final Sessions sessions;
  private volatile boolean stopping;

  RequestQueries(QueryHistory history, Masking masking, Sessions sessions) {
    this.history = history;
    this.masking = masking;
    this.sessions = sessions;
  }

  void noteStop(@Observes @Priority(0) EngineStopping event) {
    stopping = true;
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    Session session = request.session();
    Message message = request.message();
    if (message == null || session.id().isInternal()) {
      return work.get();
    }
    SessionSecrets secrets = masking.of(session);
    secrets.learn(request.snapshot().spec().environment());
    try {
      return message instanceof ConfigRequest ? work.get() : track(session, message, secrets, work);
    } finally {
      if (maySetAValue(message)) {
        secrets.learn(session.environment());
      }
    }
  }

  private @Nullable Object track(
      Session session, Message message, SessionSecrets secrets, Supplier<@Nullable Object> work) {
    Kind kind = message instanceof AnalyzePlanRequest ? Kind.SCHEMA : Kind.EXECUTION;
    TrackedQuery query =
        new TrackedQuery(
            session.id(), kind, secrets, () -> RequestText.of(message, session.holder()));
    query.setLabels(labels(message, session));
    if (Errands.mayBeOne(message, session.holder())) {
      history.beginErrand(query);
    } else {
      history.begin(query);
    }
    Object answer;
    try (QueryAttribution mark =
        new QueryAttribution(session.holder().session().sparkContext(), query)) {
      answer = work.get();
    } catch (Throwable e) {
      if (!sessions.find(session.id()).equals(Optional.of(session))) {
        history.end(query, State.CANCELLED, stopping ? SERVER_STOPPED : SESSION_ENDED);
      } else if (isInterrupt(e)) {
        history.end(query, State.CANCELLED, null);
      } else {
        State outcome = query.wasCancelled() ? State.CANCELLED : State.FAILED;
        history.end(query, outcome, message(e, session));
      }
      throw e;
    }
    history.end(query, State.FINISHED, null);
    return answer;
  }

  /** A client's {@code builder.appName} sets the conf in its session. */
  private static QueryLabels labels(Message message, Session session) {
    return new QueryLabels(
        session.holder().session().sessionState().conf().getConfString("spark.app.name", ""),
        message instanceof ExecutePlanRequest execute ? execute.getTagsList() : List.of());
  }

  private static String message(Throwable error, Session session) {
    Throwable told = Refusals.in(error).orElse(error);
    return RequestText.redactError(
        Objects.requireNonNullElse(told.getMessage(), told.getClass().getName()),
        session.holder().session().sessionState().conf());
  }

  /**
   * Recognises a cancellation by its exception, because Spark handles a client's interrupt without
   * telling Hearth.
   */
  private static boolean isInterrupt(Throwable error) {
    return ExceptionUtils.getThrowableList(error).stream()
        .anyMatch(
            cause ->
                cause instanceof InterruptedException
                    || cause instanceof ClosedByInterruptException
                    || cause.getClass() == InterruptedIOException.class
                    || (cause instanceof SparkThrowable known
                        && "OPERATION_CANCELED".equals(known.getCondition())));
  }

  private static boolean maySetAValue(Message message) {
    return (message instanceof ConfigRequest config && config.getOperation().hasSet())
        || (message instanceof ExecutePlanRequest execute
            && execute.getPlan().getCommand().hasSqlCommand());
  }
}
