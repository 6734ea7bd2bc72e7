package dev.hearth.admin.sessions.python;

import dev.hearth.admin.grpc.Calls;
import dev.hearth.admin.python.PythonGrpcService;
import dev.hearth.admin.sessions.SessionAdministration;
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
  private final SessionPython python;
  private final Calls calls;

  SessionPythonGrpcService(SessionPython python, Calls calls) {
    this.python = python;
    this.calls = calls;
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getSessionPython(
      GetSessionPythonRequest request, StreamObserver<GetSessionPythonResponse> observer) {
    calls.read(request, observer, () -> response(request));
  }

  private GetSessionPythonResponse response(GetSessionPythonRequest request) {
    SessionId id =
        SessionAdministration.session(
            request.hasUser() ? request.getUser() : null, request.getSessionId());
    return GetSessionPythonResponse.newBuilder()
        .addAllEnvironments(
            python.environments(id).stream().map(PythonGrpcService::message).toList())
        .build();
  }
}
