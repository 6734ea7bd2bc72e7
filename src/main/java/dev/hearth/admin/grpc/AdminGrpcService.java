package dev.hearth.admin.grpc;

import static dev.hearth.admin.sessions.SessionAdministration.session;

import dev.hearth.admin.limits.LimitsAdministration;
import dev.hearth.admin.limits.QuotaAdministration;
import dev.hearth.admin.server.ServerAdministration;
import dev.hearth.admin.sessions.SessionAdministration;
import dev.hearth.admin.sessions.SessionQuery;
import dev.hearth.admin.v1.AdminServiceGrpc;
import dev.hearth.admin.v1.ClearEnvironmentRequest;
import dev.hearth.admin.v1.ClearEnvironmentResponse;
import dev.hearth.admin.v1.CloseSessionRequest;
import dev.hearth.admin.v1.CloseSessionResponse;
import dev.hearth.admin.v1.GetDataFolderRequest;
import dev.hearth.admin.v1.GetDataFolderResponse;
import dev.hearth.admin.v1.GetEnvironmentRequest;
import dev.hearth.admin.v1.GetEnvironmentResponse;
import dev.hearth.admin.v1.GetIdentityRequest;
import dev.hearth.admin.v1.GetIdentityResponse;
import dev.hearth.admin.v1.GetLimitsRequest;
import dev.hearth.admin.v1.GetOverridesRequest;
import dev.hearth.admin.v1.GetOverridesResponse;
import dev.hearth.admin.v1.GetQuotasRequest;
import dev.hearth.admin.v1.GetStatusRequest;
import dev.hearth.admin.v1.GetStatusResponse;
import dev.hearth.admin.v1.InterruptSessionRequest;
import dev.hearth.admin.v1.InterruptSessionResponse;
import dev.hearth.admin.v1.LimitsResponse;
import dev.hearth.admin.v1.ListSessionsRequest;
import dev.hearth.admin.v1.ListSessionsResponse;
import dev.hearth.admin.v1.ListWorkersRequest;
import dev.hearth.admin.v1.ListWorkersResponse;
import dev.hearth.admin.v1.PreviewLimitsRequest;
import dev.hearth.admin.v1.PreviewLimitsResponse;
import dev.hearth.admin.v1.QuotasResponse;
import dev.hearth.admin.v1.ResetLimitsRequest;
import dev.hearth.admin.v1.ResetQuotasRequest;
import dev.hearth.admin.v1.UpdateLimitsRequest;
import dev.hearth.admin.v1.UpdateQuotasRequest;
import dev.hearth.common.SessionId;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import jakarta.annotation.security.RolesAllowed;

/** The admin calls over gRPC. One that names no role is open to nobody. */
@GrpcService
@Blocking
public class AdminGrpcService extends AdminServiceGrpc.AdminServiceImplBase {
  private final SessionAdministration sessions;
  private final LimitsAdministration limits;
  private final QuotaAdministration quotas;
  private final ServerAdministration server;
  private final Calls calls;

  AdminGrpcService(
      SessionAdministration sessions,
      LimitsAdministration limits,
      QuotaAdministration quotas,
      ServerAdministration server,
      Calls calls) {
    this.sessions = sessions;
    this.limits = limits;
    this.quotas = quotas;
    this.server = server;
    this.calls = calls;
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void listSessions(
      ListSessionsRequest request, StreamObserver<ListSessionsResponse> observer) {
    calls.read(request, observer, () -> Responses.of(sessions.listSessions(query(request))));
  }

  @Override
  @RolesAllowed("admin")
  public void closeSession(
      CloseSessionRequest request, StreamObserver<CloseSessionResponse> observer) {
    calls.change(
        request,
        observer,
        () -> {
          sessions.closeSession(
              session(request.hasUser() ? request.getUser() : null, request.getSessionId()));
          return CloseSessionResponse.getDefaultInstance();
        });
  }

  @Override
  @RolesAllowed("admin")
  public void interruptSession(
      InterruptSessionRequest request, StreamObserver<InterruptSessionResponse> observer) {
    calls.change(
        request,
        observer,
        () -> {
          SessionId id =
              session(request.hasUser() ? request.getUser() : null, request.getSessionId());
          return InterruptSessionResponse.newBuilder()
              .addAllOperationIds(sessions.interruptSession(id))
              .build();
        });
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getEnvironment(
      GetEnvironmentRequest request, StreamObserver<GetEnvironmentResponse> observer) {
    calls.read(
        request,
        observer,
        () -> {
          SessionId id =
              session(request.hasUser() ? request.getUser() : null, request.getSessionId());
          return Responses.of(sessions.getEnvironment(id));
        });
  }

  @Override
  @RolesAllowed("admin")
  public void clearEnvironment(
      ClearEnvironmentRequest request, StreamObserver<ClearEnvironmentResponse> observer) {
    calls.change(
        request,
        observer,
        () -> {
          SessionId id =
              session(request.hasUser() ? request.getUser() : null, request.getSessionId());
          sessions.clearEnvironment(id, request.hasName() ? request.getName() : null);
          return ClearEnvironmentResponse.getDefaultInstance();
        });
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getLimits(GetLimitsRequest request, StreamObserver<LimitsResponse> observer) {
    calls.read(request, observer, () -> LimitMessages.response(limits.get()));
  }

  @Override
  @RolesAllowed("admin")
  public void updateLimits(UpdateLimitsRequest request, StreamObserver<LimitsResponse> observer) {
    calls.change(
        request,
        observer,
        () ->
            LimitMessages.response(
                limits.update(LimitMessages.change(request), request.getDryRun())));
  }

  @Override
  @RolesAllowed("admin")
  public void resetLimits(ResetLimitsRequest request, StreamObserver<LimitsResponse> observer) {
    calls.change(request, observer, () -> LimitMessages.response(limits.reset()));
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void previewLimits(
      PreviewLimitsRequest request, StreamObserver<PreviewLimitsResponse> observer) {
    calls.read(
        request,
        observer,
        () -> LimitMessages.response(limits.preview(LimitMessages.change(request))));
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getOverrides(
      GetOverridesRequest request, StreamObserver<GetOverridesResponse> observer) {
    calls.read(request, observer, () -> LimitMessages.response(limits.overrides()));
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getQuotas(GetQuotasRequest request, StreamObserver<QuotasResponse> observer) {
    calls.read(request, observer, () -> QuotaMessages.response(quotas.get()));
  }

  @Override
  @RolesAllowed("admin")
  public void updateQuotas(UpdateQuotasRequest request, StreamObserver<QuotasResponse> observer) {
    String user = request.hasUser() ? request.getUser() : null;
    calls.change(
        request,
        observer,
        () ->
            QuotaMessages.response(quotas.update(user, QuotaMessages.values(request.getQuotas()))));
  }

  @Override
  @RolesAllowed("admin")
  public void resetQuotas(ResetQuotasRequest request, StreamObserver<QuotasResponse> observer) {
    String user = request.hasUser() ? request.getUser() : null;
    calls.change(request, observer, () -> QuotaMessages.response(quotas.reset(user)));
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void listWorkers(
      ListWorkersRequest request, StreamObserver<ListWorkersResponse> observer) {
    calls.read(request, observer, () -> Responses.of(server.listWorkers()));
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getStatus(GetStatusRequest request, StreamObserver<GetStatusResponse> observer) {
    calls.read(request, observer, () -> Responses.of(server.getStatus()));
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getIdentity(
      GetIdentityRequest request, StreamObserver<GetIdentityResponse> observer) {
    calls.read(request, observer, () -> Responses.of(server.getIdentity()));
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getDataFolder(
      GetDataFolderRequest request, StreamObserver<GetDataFolderResponse> observer) {
    calls.read(request, observer, () -> Responses.of(server.getDataFolder()));
  }

  private static SessionQuery query(ListSessionsRequest request) {
    return new SessionQuery(
        request.hasUser() ? request.getUser() : null,
        request.hasVariable() ? request.getVariable() : null,
        request.getFingerprint(),
        request.getSearch(),
        request.hasValid() ? request.getValid() : null,
        request.hasRunning() ? request.getRunning() : null,
        request.getPageSize(),
        request.getPageToken());
  }
}
