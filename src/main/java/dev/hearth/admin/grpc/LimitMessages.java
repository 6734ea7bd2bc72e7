package dev.hearth.admin.grpc;

import dev.hearth.admin.limits.LimitsChange;
import dev.hearth.admin.limits.LimitsPreview;
import dev.hearth.admin.limits.LimitsView;
import dev.hearth.admin.limits.Overrides;
import dev.hearth.admin.v1.GetOverridesResponse;
import dev.hearth.admin.v1.LimitsResponse;
import dev.hearth.admin.v1.PreviewLimitsRequest;
import dev.hearth.admin.v1.PreviewLimitsResponse;
import dev.hearth.admin.v1.UpdateLimitsRequest;
import dev.hearth.common.SessionId;

/** The limits as protocol buffers. */
final class LimitMessages {
  private LimitMessages() {}

  static LimitsChange change(UpdateLimitsRequest request) {
    return LimitsChange.of(
        request.hasMaxVariables() ? request.getMaxVariables() : null,
        request.hasMaxNameLength() ? request.getMaxNameLength() : null,
        request.hasMaxTotalSizeBytes() ? request.getMaxTotalSizeBytes() : null);
  }

  static LimitsChange change(PreviewLimitsRequest request) {
    return LimitsChange.of(
        request.hasMaxVariables() ? request.getMaxVariables() : null,
        request.hasMaxNameLength() ? request.getMaxNameLength() : null,
        request.hasMaxTotalSizeBytes() ? request.getMaxTotalSizeBytes() : null);
  }

  static LimitsResponse response(LimitsView view) {
    LimitsResponse.Builder response =
        LimitsResponse.newBuilder()
            .setMaxVariables(view.maxVariables())
            .setMaxNameLength(view.maxNameLength())
            .setMaxTotalSizeBytes(view.maxTotalSizeBytes());
    response
        .getConfiguredBuilder()
        .setMaxVariables(view.configured().maxVariables())
        .setMaxNameLength(view.configured().maxNameLength())
        .setMaxTotalSizeBytes(view.configured().maxTotalSizeBytes());
    if (view.invalidSessions() != null) {
      for (SessionId id : view.invalidSessions()) {
        response.addInvalidSessionsBuilder().setUserId(id.userId()).setSessionId(id.sessionId());
      }
    }
    return response.build();
  }

  static PreviewLimitsResponse response(LimitsPreview preview) {
    PreviewLimitsResponse.Builder response = PreviewLimitsResponse.newBuilder();
    for (LimitsPreview.BrokenSession session : preview.brokenSessions()) {
      response
          .addBrokenSessionsBuilder()
          .setUserId(session.userId())
          .setSessionId(session.sessionId())
          .addAllProblems(session.problems().stream().map(Responses::problem).toList());
    }
    return response.setStillInvalid(preview.stillInvalid()).build();
  }

  static GetOverridesResponse response(Overrides overrides) {
    return GetOverridesResponse.newBuilder()
        .addAllLimits(overrides.limits())
        .addAllQuotas(overrides.quotas())
        .setConfiguredQuotas(QuotaMessages.message(overrides.configuredQuotas()))
        .build();
  }
}
