package dev.hearth.workers.setup;

import dev.hearth.auth.tokens.CallbackCredentials;
import dev.hearth.common.SessionId;
import dev.hearth.python.env.DriverEnvironments;
import dev.hearth.session.GrantsWithdrawn;
import dev.hearth.session.SessionOpened;
import dev.hearth.session.Sessions;
import dev.hearth.session.VariablesCleared;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.session.snapshot.UploadsSuperseded;
import dev.hearth.workers.WorkerStart;
import dev.hearth.workers.cluster.DriverWorkers;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.function.Consumer;

/** Ties the pools to the server's sessions, credentials and metrics. */
@Singleton
final class SessionWorkers {
  @Produces @Singleton final DriverWorkers workers;

  private final CallbackCredentials credentials;
  private final Sessions sessions;

  SessionWorkers(
      Sessions sessions,
      SnapshotRegistry snapshots,
      CallbackCredentials credentials,
      DriverEnvironments environments,
      Event<WorkerStart> starts) {
    this.workers =
        new DriverWorkers(
            snapshots,
            snapshot -> credentials.issue(snapshot.session(), snapshot.spec().isConfined()),
            environments,
            starts::fire);
    this.credentials = credentials;
    this.sessions = sessions;
  }

  void onOpen(@Observes SessionOpened event) {
    SessionId id = event.session().id();
    event.session().own("the callback credential", unlessReopened(id, credentials::revoke));
    event.session().own("the Python workers", unlessReopened(id, workers::sessionClosed));
  }

  /**
   * Workers and credentials are keyed by session id. A client may reuse the id while its old
   * session is still closing, and the new session must not lose them.
   */
  private AutoCloseable unlessReopened(SessionId id, Consumer<SessionId> free) {
    return () -> {
      if (sessions.find(id).isEmpty()) {
        free.accept(id);
      }
    };
  }

  void onSuperseded(@Observes UploadsSuperseded event) {
    workers.uploadsSuperseded(event);
  }

  void onClear(@Observes VariablesCleared event) {
    workers.removed(event.session(), event.names());
  }

  void onWithdrawal(@Observes GrantsWithdrawn event) {
    workers.removed(event.session(), event.marks());
  }
}
