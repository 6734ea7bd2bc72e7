package dev.hearth.admin.queries;

import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.CallerRights;
import dev.hearth.admin.sessions.SessionAdministration;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SafeText;
import dev.hearth.common.SessionId;
import dev.hearth.errors.CallStatus;
import dev.hearth.queries.WorkerReports;
import dev.hearth.session.SessionDirectory;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** A session's output, for REST and gRPC alike. It may hold data, so a viewer cannot read it. */
@Singleton
class OutputAdministration {
  private final SessionDirectory directory;
  private final WorkerReports reports;
  private final CallerRights rights;
  private final AdminAudit audit;

  OutputAdministration(
      SessionDirectory directory, WorkerReports reports, CallerRights rights, AdminAudit audit) {
    this.directory = directory;
    this.reports = reports;
    this.rights = rights;
    this.audit = audit;
  }

  OutputView output(@Nullable String user, String sessionId, long after) {
    if (rights.onlyViews() || (user != null && rights.sees(user) && !rights.controls(user))) {
      audit.refused("GetOutput", "session " + SafeText.cut(sessionId, 64), "missing_role");
      throw new AdminException(
          CallStatus.FORBIDDEN,
          null,
          "Output needs the token of the session's user, or one with the role admin.");
    }
    SessionId id = SessionAdministration.session(user, sessionId);
    if (after < 0) {
      throw new InvalidFieldException("after", "must not be negative");
    }
    if (!rights.controls(id.userId()) || directory.read(id).isEmpty()) {
      throw new AdminException(
          CallStatus.NOT_FOUND,
          "sessionId",
          "names no live session of the user '" + SafeText.name(id.userId()) + "'");
    }
    return OutputView.of(reports.output(id, after), reports.isFromBeforeRestart(after));
  }
}
