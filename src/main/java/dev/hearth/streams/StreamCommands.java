package dev.hearth.streams;

import dev.hearth.common.SessionId;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.ExecutePlanResponse;
import org.apache.spark.connect.proto.StreamingQueryCommand;
import org.apache.spark.connect.proto.WriteStreamOperationStartResult;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.stub.StreamObserver;
import scala.Option;
import scala.collection.immutable.Map$;

/** Answers the clients' commands that concern a kept stream, and leaves the others to Spark. */
@Singleton
final class StreamCommands implements SparkCustomizer {
  private final Sessions sessions;
  private final Deployments deployments;
  private final QueryCommands queries;
  private final ManagerCommands manager;

  StreamCommands(
      Sessions sessions, Deployments deployments, QueryCommands queries, ManagerCommands manager) {
    this.sessions = sessions;
    this.deployments = deployments;
    this.queries = queries;
    this.manager = manager;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(ConnectHooks.CLIENT_COMMAND, this::process);
  }

  private @Nullable Object process(Call call) throws Exception {
    SparkConnectPlanner planner = call.self();
    if (planner.executeHolderOpt().isEmpty() || Launch.ofThisThread().isPresent()) {
      return call.proceed();
    }
    ExecuteHolder operation = planner.executeHolderOpt().get();
    Optional<ExecutePlanResponse.Builder> response = answer(call.argument(0), operation);
    if (response.isEmpty()) {
      return call.proceed();
    }
    operation.eventsManager().postFinished(Option.empty(), Map$.MODULE$.empty());
    call.<StreamObserver<ExecutePlanResponse>>argument(1)
        .onNext(
            response
                .get()
                .setSessionId(operation.sessionHolder().sessionId())
                .setServerSideSessionId(operation.sessionHolder().serverSessionId())
                .build());
    return null;
  }

  private Optional<ExecutePlanResponse.Builder> answer(Command command, ExecuteHolder operation)
      throws Exception {
    Session client = sessions.of(operation.sessionHolder());
    ExecutePlanResponse.Builder response = ExecutePlanResponse.newBuilder();
    return switch (command.getCommandTypeCase()) {
      case WRITE_STREAM_OPERATION_START ->
          start(client, command, operation).map(response::setWriteStreamOperationStartResult);
      case STREAMING_QUERY_COMMAND -> {
        StreamingQueryCommand asked = command.getStreamingQueryCommand();
        SessionId kept = new SessionId(client.id().userId(), asked.getQueryId().getRunId());
        yield kept.isOfKeptStream()
            ? Optional.of(response.setStreamingQueryCommandResult(queries.answer(kept, asked)))
            : Optional.empty();
      }
      case STREAMING_QUERY_MANAGER_COMMAND ->
          manager
              .answer(client, command.getStreamingQueryManagerCommand())
              .map(response::setStreamingQueryManagerCommandResult);
      default -> Optional.empty();
    };
  }

  private Optional<WriteStreamOperationStartResult> start(
      Session client, Command command, ExecuteHolder operation) throws Exception {
    if (client.id().isOfKeptStream()) {
      throw StartRequest.invalid("A kept stream's function cannot start another stream.");
    }
    if (!StartRequest.asksToKeep(command.getWriteStreamOperationStart())) {
      return Optional.empty();
    }
    KeptStream stream = deployments.deploy(client, operation.request());
    return Optional.of(
        WriteStreamOperationStartResult.newBuilder()
            .setQueryId(ManagerCommands.idOf(stream))
            .setName(stream.definition().name())
            .build());
  }
}
