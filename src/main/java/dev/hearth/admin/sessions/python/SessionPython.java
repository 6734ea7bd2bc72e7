package dev.hearth.admin.sessions.python;

import dev.hearth.admin.python.PythonAdministration;
import dev.hearth.admin.python.PythonEnvironmentsView.EnvironmentUser;
import dev.hearth.admin.python.PythonEnvironmentsView.PythonEnvironmentView;
import dev.hearth.admin.sessions.SessionAdministration;
import dev.hearth.common.SessionId;
import jakarta.inject.Singleton;
import java.util.List;

/** Picks a session's environments from the server's, and names none of their other holders. */
@Singleton
final class SessionPython {
  private final SessionAdministration sessions;
  private final PythonAdministration python;

  SessionPython(SessionAdministration sessions, PythonAdministration python) {
    this.sessions = sessions;
    this.python = python;
  }

  /** The latest used first. There are none while the session uses the server's own Python. */
  List<PythonEnvironmentView> environments(SessionId id) {
    SessionId known = sessions.read(id).id();
    EnvironmentUser holder = new EnvironmentUser(known.userId(), known.sessionId());
    return python.list().environments().stream()
        .filter(one -> one.sessions().contains(holder))
        .map(one -> heldOnlyBy(holder, one))
        .toList();
  }

  private static PythonEnvironmentView heldOnlyBy(
      EnvironmentUser holder, PythonEnvironmentView one) {
    return new PythonEnvironmentView(
        one.id(),
        one.python(),
        one.packages(),
        one.state(),
        one.error(),
        one.sizeBytes(),
        one.lastUsedAt(),
        one.inUse(),
        List.of(holder));
  }
}
