package dev.hearth.streams;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.SessionId;
import dev.hearth.connect.RunningStream;
import dev.hearth.connect.Streams;
import dev.hearth.durable.RestartErrors;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.inject.Singleton;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkException;
import org.apache.spark.connect.proto.StreamingQueryCommand;
import org.apache.spark.connect.proto.StreamingQueryCommandResult;
import org.apache.spark.connect.proto.StreamingQueryCommandResult.StatusResult;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.spark.sql.streaming.StreamingQueryProgress$;
import org.apache.spark.sql.streaming.StreamingQueryStatus;

/**
 * Answers a client's query object. To it all runs of a kept stream are one query, which is active
 * until it is stopped, is replaced or has finished.
 */
@Singleton
final class QueryCommands {
  private final KeptStreams streams;

  QueryCommands(KeptStreams streams) {
    this.streams = streams;
  }

  StreamingQueryCommandResult answer(SessionId id, StreamingQueryCommand command)
      throws SparkException {
    KeptStream stream = streams.find(id).orElseGet(() -> longGone(id));
    StreamingQueryCommandResult.Builder result =
        StreamingQueryCommandResult.newBuilder().setQueryId(command.getQueryId());
    switch (command.getCommandCase()) {
      case STATUS -> result.setStatus(status(stream));
      case LAST_PROGRESS, RECENT_PROGRESS -> {
        List<StreamingQueryProgress> all = stream.reports();
        int first = command.getLastProgress() ? Math.max(0, all.size() - 1) : 0;
        result
            .getRecentProgressBuilder()
            .addAllRecentProgressJson(
                all.stream().skip(first).map(StreamingQueryProgress$.MODULE$::jsonString).toList());
      }
      case STOP -> stop(stream);
      case PROCESS_ALL_AVAILABLE -> processAllAvailable(stream);
      case EXPLAIN ->
          result
              .getExplainBuilder()
              .setResult(
                  stream
                      .run()
                      .map(
                          run ->
                              run.execution().explainInternal(command.getExplain().getExtended()))
                      .orElse("No physical plan. The stream is not running."));
      case EXCEPTION ->
          errorOf(stream)
              .ifPresent(
                  error ->
                      result
                          .getExceptionBuilder()
                          // Clients cut the class name off.
                          .setExceptionMessage(
                              StreamingQueryException.class.getName() + ": " + error)
                          .setErrorClass(ErrorCondition.STREAM_FAILED.qualifiedName()));
      case AWAIT_TERMINATION -> {
        var wait = command.getAwaitTermination();
        Instant deadline =
            wait.hasTimeoutMs() ? Instant.now().plusMillis(wait.getTimeoutMs()) : Instant.MAX;
        result.getAwaitTerminationBuilder().setTerminated(await(stream, deadline, () -> false));
      }
      case COMMAND_NOT_SET -> throw StartRequest.invalid("The stream's command is empty.");
    }
    return result.build();
  }

  /** A wait for a kept stream would otherwise hold the shutdown up for its whole grace period. */
  static void refuseToWaitInDrain(KeptStream stream) {
    if (stream.heldFor().equals(Optional.of(Streams.DRAINED)) && !stream.isBusy()) {
      throw SparkErrors.rethrow(
          SparkErrors.of(
              ErrorCondition.QUERY_ENDED,
              "The server is restarting. The kept stream resumes after that: wait for it again."));
    }
  }

  /** Waits until the condition holds, or the stream is over. */
  private static boolean await(KeptStream stream, Instant deadline, BooleanSupplier condition) {
    return Waits.until(
        deadline,
        () -> {
          if (stream.isOver() || condition.getAsBoolean()) {
            return true;
          }
          refuseToWaitInDrain(stream);
          return false;
        });
  }

  /** Stands for one that ended before a restart, or long ago. */
  private static KeptStream longGone(SessionId id) {
    KeptStream stream =
        new KeptStream(id, new KeptDefinition("", KeptDefinition.Trust.CONFINED, "", "", "", ""));
    stream.end(null);
    return stream;
  }

  private static Optional<String> errorOf(KeptStream stream) {
    return stream.isEnded() ? Optional.empty() : Optional.ofNullable(stream.view().error());
  }

  private static Optional<RunningStream> activeRun(KeptStream stream) {
    return stream.run().filter(run -> run.execution().isActive());
  }

  private static StatusResult status(KeptStream stream) {
    StatusResult.Builder result = StatusResult.newBuilder().setIsActive(!stream.isOver());
    Optional<RunningStream> run = activeRun(stream);
    if (run.isPresent()) {
      StreamingQueryStatus status = run.get().execution().status();
      return result
          .setStatusMessage(status.message())
          .setIsDataAvailable(status.isDataAvailable())
          .setIsTriggerActive(status.isTriggerActive())
          .build();
    }
    String waiting = "Waiting to start again" + errorOf(stream).map(", after: "::concat).orElse("");
    return result.setStatusMessage(stream.isEnded() ? "Stopped" : waiting).build();
  }

  private void stop(KeptStream stream) throws SparkException {
    try {
      if (!stream.isEnded()) {
        streams.end(stream, null);
      }
    } catch (UncheckedIOException e) {
      throw RestartErrors.notStored(String.valueOf(e.getMessage()));
    }
    Waits.until(stream::isOver);
  }

  /** Goes on through a restart for a new secret, but not through a failure. */
  private static void processAllAvailable(KeptStream stream) throws SparkException {
    while (!stream.isOver()) {
      var unused =
          await(
              stream,
              Instant.MAX,
              () ->
                  activeRun(stream).isPresent()
                      || (!stream.isBusy() && errorOf(stream).isPresent()));
      Optional<RunningStream> run = activeRun(stream);
      Optional<String> error = errorOf(stream);
      if (run.isPresent()) {
        run.get().execution().processAllAvailable();
        if (run.get().execution().isActive()) {
          return;
        }
      } else if (error.isPresent()) {
        throw SparkErrors.of(
            ErrorCondition.STREAM_FAILED,
            "The kept stream waits to start again, after: " + error.get());
      }
    }
  }
}
