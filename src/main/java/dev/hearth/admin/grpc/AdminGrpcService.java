package dev.hearth.admin.grpc;

import dev.hearth.admin.limits.LimitsAdministration;
import dev.hearth.admin.limits.LimitsChange;
import dev.hearth.admin.limits.Overrides;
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
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import jakarta.annotation.security.RolesAllowed;
import java.util.Map;

/** The admin calls over gRPC. A method without {@code @RolesAllowed} is denied to everybody. */
@GrpcService
@Blocking
public class AdminGrpcService extends AdminServiceGrpc.AdminServiceImplBase {
  private final SessionAdministration sessions;
  private final LimitsAdministration limits;
  private final QuotaAdministration quotas;
  private final ServerAdministration server;
  private final UnaryCalls calls;

  AdminGrpcService(
      SessionAdministration sessions,
      LimitsAdministration limits,
      QuotaAdministration quotas,
      ServerAdministration server,
      UnaryCalls calls) {
    this.sessions = sessions;
    this.limits = limits;
    this.quotas = quotas;
    this.server = server;
    this.calls = calls;
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void listSessions(ListSessionsRequest in, StreamObserver<ListSessionsResponse> out) {
    calls.read(
        in, out, ListSessionsResponse.getDefaultInstance(), () -> sessions.listSessions(query(in)));
  }

  @Override
  @RolesAllowed("admin")
  public void closeSession(CloseSessionRequest in, StreamObserver<CloseSessionResponse> out) {
    calls.perform(
        in,
        out,
        CloseSessionResponse.getDefaultInstance(),
        () -> sessions.closeSession(UnaryCalls.session(in)));
  }

  @Override
  @RolesAllowed("admin")
  public void interruptSession(
      InterruptSessionRequest in, StreamObserver<InterruptSessionResponse> out) {
    calls.change(
        in,
        out,
        InterruptSessionResponse.getDefaultInstance(),
        () -> Map.of("operationIds", sessions.interruptSession(UnaryCalls.session(in))));
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getEnvironment(GetEnvironmentRequest in, StreamObserver<GetEnvironmentResponse> out) {
    calls.read(
        in,
        out,
        GetEnvironmentResponse.getDefaultInstance(),
        () -> sessions.getEnvironment(UnaryCalls.session(in)));
  }

  @Override
  @RolesAllowed("admin")
  public void clearEnvironment(
      ClearEnvironmentRequest in, StreamObserver<ClearEnvironmentResponse> out) {
    calls.perform(
        in,
        out,
        ClearEnvironmentResponse.getDefaultInstance(),
        () ->
            sessions.clearEnvironment(UnaryCalls.session(in), in.hasName() ? in.getName() : null));
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getLimits(GetLimitsRequest in, StreamObserver<LimitsResponse> out) {
    calls.read(in, out, LimitsResponse.getDefaultInstance(), limits::get);
  }

  @Override
  @RolesAllowed("admin")
  public void updateLimits(UpdateLimitsRequest in, StreamObserver<LimitsResponse> out) {
    calls.change(
        in,
        out,
        LimitsResponse.getDefaultInstance(),
        () -> limits.update(change(in), in.getDryRun()));
  }

  @Override
  @RolesAllowed("admin")
  public void resetLimits(ResetLimitsRequest in, StreamObserver<LimitsResponse> out) {
    calls.change(in, out, LimitsResponse.getDefaultInstance(), limits::reset);
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void previewLimits(PreviewLimitsRequest in, StreamObserver<PreviewLimitsResponse> out) {
    calls.read(
        in, out, PreviewLimitsResponse.getDefaultInstance(), () -> limits.preview(change(in)));
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getOverrides(GetOverridesRequest in, StreamObserver<GetOverridesResponse> out) {
    calls.read(in, out, GetOverridesResponse.getDefaultInstance(), this::overrides);
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getQuotas(GetQuotasRequest in, StreamObserver<QuotasResponse> out) {
    calls.read(
        in, out, QuotasResponse.getDefaultInstance(), () -> QuotaMessages.response(quotas.get()));
  }

  @Override
  @RolesAllowed("admin")
  public void updateQuotas(UpdateQuotasRequest in, StreamObserver<QuotasResponse> out) {
    calls.change(
        in,
        out,
        QuotasResponse.getDefaultInstance(),
        () ->
            QuotaMessages.response(
                quotas.update(UnaryCalls.user(in), QuotaMessages.values(in.getQuotas()))));
  }

  @Override
  @RolesAllowed("admin")
  public void resetQuotas(ResetQuotasRequest in, StreamObserver<QuotasResponse> out) {
    calls.change(
        in,
        out,
        QuotasResponse.getDefaultInstance(),
        () -> QuotaMessages.response(quotas.reset(UnaryCalls.user(in))));
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void listWorkers(ListWorkersRequest in, StreamObserver<ListWorkersResponse> out) {
    calls.read(in, out, ListWorkersResponse.getDefaultInstance(), server::listWorkers);
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getStatus(GetStatusRequest in, StreamObserver<GetStatusResponse> out) {
    calls.read(in, out, GetStatusResponse.getDefaultInstance(), server::getStatus);
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getIdentity(GetIdentityRequest in, StreamObserver<GetIdentityResponse> out) {
    calls.read(in, out, GetIdentityResponse.getDefaultInstance(), server::getIdentity);
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getDataFolder(GetDataFolderRequest in, StreamObserver<GetDataFolderResponse> out) {
    calls.read(in, out, GetDataFolderResponse.getDefaultInstance(), server::getDataFolder);
  }

  private GetOverridesResponse overrides() {
    Overrides overrides = limits.overrides();
    return GetOverridesResponse.newBuilder()
        .addAllLimits(overrides.limits())
        .addAllQuotas(overrides.quotas())
        .setConfiguredQuotas(QuotaMessages.message(overrides.configuredQuotas()))
        .build();
  }

  private static LimitsChange change(UpdateLimitsRequest request) {
    return LimitsChange.of(
        request.hasMaxVariables() ? request.getMaxVariables() : null,
        request.hasMaxNameLength() ? request.getMaxNameLength() : null,
        request.hasMaxTotalSizeBytes() ? request.getMaxTotalSizeBytes() : null);
  }

  private static LimitsChange change(PreviewLimitsRequest request) {
    return LimitsChange.of(
        request.hasMaxVariables() ? request.getMaxVariables() : null,
        request.hasMaxNameLength() ? request.getMaxNameLength() : null,
        request.hasMaxTotalSizeBytes() ? request.getMaxTotalSizeBytes() : null);
  }

  private static SessionQuery query(ListSessionsRequest request) {
    return new SessionQuery(
        UnaryCalls.user(request),
        request.hasVariable() ? request.getVariable() : null,
        request.getFingerprint(),
        request.getSearch(),
        request.hasValid() ? request.getValid() : null,
        request.hasRunning() ? request.getRunning() : null,
        request.getPageSize(),
        request.getPageToken());
  }
}
