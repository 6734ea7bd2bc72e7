package dev.hearth.durable.parts;

import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.RestartErrors;
import dev.hearth.durable.StoredEntry;
import dev.hearth.session.RequestScope;
import dev.hearth.session.Session;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.StateHooks;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.StreamingQueryManagerCommand;
import org.apache.spark.sql.classic.StreamingQueryManager;
import org.jspecify.annotations.Nullable;

/**
 * Stores whether a session had streaming queries or listeners. Neither is restored, and without
 * this marker a client's awaitAnyTermination would hang forever.
 */
@Singleton
public final class StreamsPart implements Part<Boolean>, RequestScope {
  private static final String STREAMS = "streams";
  private static final String LISTENERS = "listeners";

  /**
   * Set if a restart ended the session's streams, until the client starts one or calls
   * resetTerminated.
   */
  private static final class Ended {
    volatile boolean byRestart;
  }

  @Override
  public PartKind kind() {
    return PartKind.STREAMS;
  }

  @Override
  public Map<String, Boolean> entries(Session session) {
    Map<String, Boolean> entries = new HashMap<>();
    StreamingQueryManager streams =
        StateHooks.STREAM_MANAGER.of(session.holder().session().sessionState());
    if ((streams != null && streams.active().length > 0) || ended(session).byRestart) {
      entries.put(STREAMS, true);
    }
    if (streams != null && session.holder().listListenerIds().nonEmpty()) {
      entries.put(LISTENERS, true);
    }
    return entries;
  }

  @Override
  public void encode(Session session, String name, Boolean entry, OutputStream out)
      throws IOException {
    StoredJson.write(entry, out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) {
    for (StoredEntry entry : stored) {
      if (entry.name().equals(STREAMS)) {
        ended(session).byRestart = true;
      } else {
        Losses.tellOnce(session, "the listeners of this session's streams", "Add them again.");
      }
    }
  }

  /** The entries only mirror Spark's state, so there is nothing to roll back. */
  @Override
  public void undo(Session session, String name, @Nullable Boolean written) {}

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    if (request.session().isRestored() && request.message() instanceof ExecutePlanRequest execute) {
      var command = execute.getPlan().getCommand();
      StreamingQueryManagerCommand asked = command.getStreamingQueryManagerCommand();
      Ended ended = ended(request.session());
      if (asked.hasResetTerminated() || command.hasWriteStreamOperationStart()) {
        ended.byRestart = false;
      } else if (asked.hasAwaitAnyTermination() && ended.byRestart) {
        throw SparkErrors.rethrow(
            RestartErrors.lost("this session's streams", "Start them again."));
      }
    }
    return work.get();
  }

  private static Ended ended(Session session) {
    return session.resource(Ended.class, Ended::new);
  }
}
