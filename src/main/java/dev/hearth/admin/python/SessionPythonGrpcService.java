package dev.hearth.admin.python;

import dev.hearth.admin.grpc.UnaryCalls;
import dev.hearth.admin.v1.GetSessionPythonRequest;
import dev.hearth.admin.v1.GetSessionPythonResponse;
import dev.hearth.admin.v1.SessionPythonServiceGrpc;
import dev.hearth.common.SessionId;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import jakarta.annotation.security.RolesAllowed;

/** A session's Python over gRPC. */
@GrpcService
@Blocking
public class SessionPythonGrpcService
    extends SessionPythonServiceGrpc.SessionPythonServiceImplBase {
  private final PythonAdministration python;
  private final UnaryCalls calls;

  SessionPythonGrpcService(PythonAdministration python, UnaryCalls calls) {
    this.python = python;
    this.calls = calls;
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getSessionPython(
      GetSessionPythonRequest in, StreamObserver<GetSessionPythonResponse> out) {
    calls.read(
        in,
        out,
        GetSessionPythonResponse.getDefaultInstance(),
        () -> response(UnaryCalls.session(in)));
  }

  private GetSessionPythonResponse response(SessionId id) {
    return GetSessionPythonResponse.newBuilder()
        .addAllEnvironments(python.heldBy(id).stream().map(PythonGrpcService::message).toList())
        .build();
  }
}
