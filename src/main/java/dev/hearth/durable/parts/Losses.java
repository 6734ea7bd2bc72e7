package dev.hearth.durable.parts;

import dev.hearth.access.ConfDropped;
import dev.hearth.common.ErrorCondition;
import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.RestartErrors;
import dev.hearth.durable.StoredEntry;
import dev.hearth.session.RequestScope;
import dev.hearth.session.Session;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.apache.spark.SparkThrowable;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.MlCommand;
import org.apache.spark.connect.proto.ObjectRef;
import org.apache.spark.sql.AnalysisException;
import org.jspecify.annotations.Nullable;

/**
 * Reports state that a restart has lost, such as checkpoints, ML models and streams. It replaces
 * Spark's "not found" errors in a restored session, and keeps the losses that are still to be
 * reported.
 */
@Singleton
public final class Losses implements Part<Losses.Loss>, RequestScope {
  record Loss(String what, String remedy) {
    RuntimeException raise() {
      return SparkErrors.rethrow(RestartErrors.lost(what, remedy));
    }

    /** A kept stream's session is restored for its first run too, with no restart to blame. */
    RuntimeException raiseForKeptStream() {
      return SparkErrors.rethrow(
          SparkErrors.of(
              ErrorCondition.INVALID_KEPT_STREAM,
              "A kept stream cannot use %s, because a restart loses it. Save it, and read or load it in a foreachBatch function."
                  .formatted(what)));
    }
  }

  /**
   * Losses that cause no error by themselves, such as a missing upload. They are stored until a
   * query has reported them.
   */
  private static final class Untold {
    final ConcurrentNavigableMap<String, Loss> losses = new ConcurrentSkipListMap<>();
  }

  static final String NEEDS_TRUST = "The session is now confined, and that needs the role trusted.";

  private static final Loss MODEL = new Loss("this model", "Fit or load it again.");

  /** Keyed by the condition of Spark's own error, which says only that an id is unknown. */
  private static final Map<String, Loss> BY_CONDITION =
      Map.of(
          "CONNECT_INVALID_PLAN.DATAFRAME_NOT_FOUND",
          new Loss("this checkpoint", "Create it again."),
          "CONNECT_INVALID_PLAN.STREAMING_QUERY_NOT_FOUND",
          new Loss("this stream", "Start it again."),
          "CONNECT_ML.CACHE_INVALID",
          MODEL,
          "DATAFLOW_GRAPH_NOT_FOUND",
          new Loss("this pipeline", "Create it again."));

  /** Reports a loss by failing the session's next query, once. */
  static void tellOnce(Session session, String what, String remedy) {
    untold(session).put(UUID.randomUUID().toString(), new Loss(what, remedy));
  }

  void tell(@Observes ConfDropped event) {
    tellOnce(event.session(), "the conf " + Forbidden.quote(event.key()), NEEDS_TRUST);
  }

  @Override
  public PartKind kind() {
    return PartKind.UNTOLD_LOSS;
  }

  @Override
  public Map<String, Loss> entries(Session session) {
    return Map.copyOf(untold(session));
  }

  @Override
  public void encode(Session session, String name, Loss entry, OutputStream out)
      throws IOException {
    StoredJson.write(entry, out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    for (StoredEntry entry : stored) {
      untold(session).put(entry.name(), StoredJson.read(entry, Loss.class));
    }
  }

  /** Losses are not changes that a client made, so there is nothing to roll back. */
  @Override
  public void undo(Session session, String name, @Nullable Loss written) {}

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    Session session = request.session();
    if (!session.isRestored()) {
      return work.get();
    }
    if (request.message() instanceof ExecutePlanRequest execute
        && !isCleanUp(execute.getPlan().getCommand())) {
      Map.Entry<String, Loss> untold = untold(session).pollFirstEntry();
      if (untold != null) {
        throw untold.getValue().raise();
      }
      requireModel(session, execute.getPlan().getCommand().getMlCommand());
    }
    try {
      return work.get();
    } catch (Exception e) {
      if (e instanceof SparkThrowable error && error.getCondition() != null) {
        explain(session, error);
      }
      throw e;
    }
  }

  private static ConcurrentNavigableMap<String, Loss> untold(Session session) {
    return session.resource(Untold.class, Untold::new).losses;
  }

  /**
   * Clients send these commands during garbage collection and hide their errors, so they cannot
   * report a loss.
   */
  private static boolean isCleanUp(Command command) {
    return command.hasRemoveCachedRemoteRelationCommand() || command.getMlCommand().hasDelete();
  }

  /** Spark fails these commands with a NullPointerException if it lacks their model. */
  private static void requireModel(Session session, MlCommand command) {
    ObjectRef model =
        switch (command.getCommandCase()) {
          case WRITE -> command.getWrite().getObjRef();
          case GET_MODEL_SIZE -> command.getGetModelSize().getModelRef();
          case CREATE_SUMMARY -> command.getCreateSummary().getModelRef();
          default -> ObjectRef.getDefaultInstance();
        };
    if (!model.getId().isEmpty() && session.holder().mlCache().get(model.getId()) == null) {
      throw MODEL.raise();
    }
  }

  private static void explain(Session session, SparkThrowable error) {
    Loss loss = BY_CONDITION.get(error.getCondition());
    if (loss != null) {
      throw session.id().isOfKeptStream() ? loss.raiseForKeptStream() : loss.raise();
    }
    String global = session.holder().session().sharedState().globalTempDB();
    if (error instanceof AnalysisException missing
        && missing.getCondition().equals("TABLE_OR_VIEW_NOT_FOUND")
        && missing
            .getMessageParameters()
            .getOrDefault("relationName", "")
            .toLowerCase(Locale.ROOT)
            .startsWith("`" + global + "`.")) {
      // The view may never have existed, so keep the exception type that callers catch.
      throw SparkErrors.rethrow(
          missing.copy(
              missing.message()
                  + " The server restarted, and global temporary views are not restored. Create it again.",
              missing.line(),
              missing.startPosition(),
              missing.cause(),
              missing.errorClass(),
              missing.messageParameters(),
              missing.context()));
    }
  }
}
