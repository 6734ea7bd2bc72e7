package dev.hearth.streams;

import dev.hearth.session.Session;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.spark.connect.proto.StreamingQueryInstanceId;
import org.apache.spark.connect.proto.StreamingQueryManagerCommand;
import org.apache.spark.connect.proto.StreamingQueryManagerCommandResult;
import org.apache.spark.connect.proto.StreamingQueryManagerCommandResult.StreamingQueryInstance;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;

/**
 * Adds a user's kept streams to what {@code spark.streams} says in each of that user's sessions.
 */
@Singleton
final class ManagerCommands {
  private final KeptStreams streams;

  ManagerCommands(KeptStreams streams) {
    this.streams = streams;
  }

  static StreamingQueryInstanceId idOf(KeptStream stream) {
    return id(stream.definition().queryId(), stream.session().sessionId());
  }

  /** Empty where Spark's own answer is right. */
  Optional<StreamingQueryManagerCommandResult> answer(
      Session client, StreamingQueryManagerCommand command) {
    if (client.id().isOfKeptStream()) {
      return Optional.empty();
    }
    List<KeptStream> own =
        streams
            .deployed()
            .filter(stream -> stream.session().userId().equals(client.id().userId()))
            .toList();
    var result = StreamingQueryManagerCommandResult.newBuilder();
    switch (command.getCommandCase()) {
      case ACTIVE -> {
        var active = result.getActiveBuilder();
        for (StreamingQuery query : client.holder().session().streams().active()) {
          active.addActiveQueries(instance(query));
        }
        own.forEach(stream -> active.addActiveQueries(instance(stream)));
      }
      case GET_QUERY ->
          own.stream()
              .filter(stream -> stream.definition().queryId().equals(command.getGetQuery()))
              .forEach(stream -> result.setQuery(instance(stream)));
      case AWAIT_ANY_TERMINATION -> {
        List<KeptStream> started =
            own.stream()
                .filter(stream -> stream.definition().startedBy().equals(client.id().sessionId()))
                .toList();
        if (!started.isEmpty() || KeptStreams.terminationIn(client).last != null) {
          var wait = command.getAwaitAnyTermination();
          Instant deadline =
              wait.hasTimeoutMs() ? Instant.now().plusMillis(wait.getTimeoutMs()) : Instant.MAX;
          result
              .getAwaitAnyTerminationBuilder()
              .setTerminated(Waits.until(deadline, () -> anyHasTerminated(client, started)));
        }
      }
      case RESET_TERMINATED -> KeptStreams.terminationIn(client).last = null;
      default -> {}
    }
    return Optional.of(result.build())
        .filter(built -> built.hasActive() || built.hasQuery() || built.hasAwaitAnyTermination());
  }

  /** Only the kept streams that this session has started count. */
  private static boolean anyHasTerminated(Session client, List<KeptStream> started) {
    started.forEach(QueryCommands::refuseToWaitInDrain);
    KeptStream last = KeptStreams.terminationIn(client).last;
    try {
      return client.holder().session().streams().awaitAnyTermination(1)
          || (last != null && last.isOver());
    } catch (StreamingQueryException e) {
      throw SparkErrors.rethrow(e);
    }
  }

  private static StreamingQueryInstance instance(KeptStream stream) {
    return StreamingQueryInstance.newBuilder()
        .setId(idOf(stream))
        .setName(stream.definition().name())
        .build();
  }

  private static StreamingQueryInstance instance(StreamingQuery query) {
    var instance =
        StreamingQueryInstance.newBuilder()
            .setId(id(query.id().toString(), query.runId().toString()));
    Optional.ofNullable(query.name()).ifPresent(instance::setName);
    return instance.build();
  }

  private static StreamingQueryInstanceId id(String queryId, String runId) {
    return StreamingQueryInstanceId.newBuilder().setId(queryId).setRunId(runId).build();
  }
}
