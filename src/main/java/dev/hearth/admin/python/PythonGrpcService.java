package dev.hearth.admin.python;

import com.google.protobuf.util.Timestamps;
import dev.hearth.admin.grpc.UnaryCalls;
import dev.hearth.admin.python.PythonEnvironmentsView.EnvironmentUser;
import dev.hearth.admin.python.PythonEnvironmentsView.PythonEnvironmentView;
import dev.hearth.admin.v1.DeletePythonEnvironmentRequest;
import dev.hearth.admin.v1.DeletePythonEnvironmentResponse;
import dev.hearth.admin.v1.ListPythonEnvironmentsRequest;
import dev.hearth.admin.v1.ListPythonEnvironmentsResponse;
import dev.hearth.admin.v1.PythonEnvironment;
import dev.hearth.admin.v1.PythonEnvironmentServiceGrpc;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import jakarta.annotation.security.RolesAllowed;
import java.util.Optional;

/** The Python environments over gRPC. */
@GrpcService
@Blocking
public class PythonGrpcService
    extends PythonEnvironmentServiceGrpc.PythonEnvironmentServiceImplBase {
  private final PythonAdministration environments;
  private final UnaryCalls calls;

  PythonGrpcService(PythonAdministration environments, UnaryCalls calls) {
    this.environments = environments;
    this.calls = calls;
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void listPythonEnvironments(
      ListPythonEnvironmentsRequest in, StreamObserver<ListPythonEnvironmentsResponse> out) {
    calls.read(
        in,
        out,
        ListPythonEnvironmentsResponse.getDefaultInstance(),
        () -> response(environments.list()));
  }

  @Override
  @RolesAllowed("admin")
  public void deletePythonEnvironment(
      DeletePythonEnvironmentRequest in, StreamObserver<DeletePythonEnvironmentResponse> out) {
    calls.perform(
        in,
        out,
        DeletePythonEnvironmentResponse.getDefaultInstance(),
        () -> environments.delete(in.getId()));
  }

  static PythonEnvironment message(PythonEnvironmentView view) {
    PythonEnvironment.Builder message =
        PythonEnvironment.newBuilder()
            .setId(view.id())
            .setPython(view.python())
            .addAllRequested(view.requested())
            .addAllPackages(view.packages())
            .setState(PythonEnvironment.State.valueOf("STATE_" + view.state()))
            .setSizeBytes(view.sizeBytes())
            .setLastUsedAt(Timestamps.fromMillis(view.lastUsedAt().toEpochMilli()))
            .setInUse(view.inUse());
    Optional.ofNullable(view.error()).ifPresent(message::setError);
    Optional.ofNullable(view.freedBytes()).ifPresent(message::setFreedBytes);
    for (EnvironmentUser user : view.sessions()) {
      message.addSessionsBuilder().setUserId(user.userId()).setSessionId(user.sessionId());
    }
    return message.build();
  }

  private static ListPythonEnvironmentsResponse response(PythonEnvironmentsView view) {
    return ListPythonEnvironmentsResponse.newBuilder()
        .addAllEnvironments(view.environments().stream().map(PythonGrpcService::message).toList())
        .setUsedDiskBytes(view.usedDiskBytes())
        .setMaxDiskBytes(view.maxDiskBytes())
        .build();
  }
}
