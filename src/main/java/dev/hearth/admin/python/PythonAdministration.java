package dev.hearth.admin.python;

import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.python.PythonEnvironmentsView.PythonEnvironmentView;
import dev.hearth.admin.sessions.SessionAdministration;
import dev.hearth.common.SessionId;
import dev.hearth.errors.CallStatus;
import dev.hearth.python.env.DiskUse;
import dev.hearth.python.setup.EnvironmentOverview;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.Callable;

/** The calls on Python environments, for REST and gRPC alike. */
@Singleton
public class PythonAdministration {
  private final EnvironmentOverview overview;
  private final SessionAdministration sessions;
  private final AdminAudit audit;

  PythonAdministration(
      EnvironmentOverview overview, SessionAdministration sessions, AdminAudit audit) {
    this.overview = overview;
    this.sessions = sessions;
    this.audit = audit;
  }

  public PythonEnvironmentsView list() {
    List<EnvironmentOverview.Row> rows = onDisk(overview::rows);
    DiskUse.Measured disk = onDisk(overview::diskUse);
    return new PythonEnvironmentsView(
        rows.stream()
            .map(
                row ->
                    PythonEnvironmentView.of(
                        row, row.requested(), disk.freedBytes().get(row.id()), row.sessions()))
            .toList(),
        disk.totalBytes(),
        overview.maxDiskBytes());
  }

  /**
   * One session's environments. Its owner may ask, so the other sessions that use them are left
   * out.
   */
  List<PythonEnvironmentView> heldBy(SessionId id) {
    SessionId session = sessions.read(id).id();
    return onDisk(overview::rows).stream()
        .filter(row -> row.sessions().contains(session))
        .map(
            row ->
                PythonEnvironmentView.of(
                    row,
                    overview.requestedBy(session, row.id()).orElse(row.requested()),
                    null,
                    List.of(session)))
        .toList();
  }

  public void delete(String id) {
    EnvironmentOverview.Row row =
        onDisk(overview::rows).stream()
            .filter(one -> one.id().equals(id))
            .findAny()
            .orElseThrow(
                () ->
                    new AdminException(CallStatus.NOT_FOUND, null, "No environment has this id."));
    if (row.inUse() || !onDisk(() -> overview.remove(id))) {
      throw new AdminException(
          CallStatus.IN_USE,
          null,
          "A session or a worker uses this environment. Close its sessions first.");
    }
    audit.record("DeletePythonEnvironment", "Python environment " + id, "removed");
  }

  private static <T> T onDisk(Callable<T> call) {
    try {
      return call.call();
    } catch (Exception e) {
      throw AdminException.of(e, "Reading the Python environments");
    }
  }
}
