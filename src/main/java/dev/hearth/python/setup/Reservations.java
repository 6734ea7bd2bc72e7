package dev.hearth.python.setup;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.hearth.common.SessionId;
import dev.hearth.python.env.InstalledEnvironments;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.Set;

/**
 * The environments that sessions held before the restart, and have not asked for since. They stay
 * on disk, because building them again would need the package index.
 */
@Singleton
final class Reservations implements InstalledEnvironments.Reserved {
  private final StoredHolds stored;
  private final Sessions sessions;
  private final SessionEnvironments environments;

  Reservations(StoredHolds stored, Sessions sessions, SessionEnvironments environments) {
    this.stored = stored;
    this.sessions = sessions;
    this.environments = environments;
  }

  /** The stored sessions are read first, so that one which is restored meanwhile is not missed. */
  SetMultimap<String, SessionId> byEnvironment() throws IOException {
    SetMultimap<String, SessionId> holders = LinkedHashMultimap.create();
    stored.bySession().forEach((session, ids) -> ids.forEach(id -> holders.put(id, session)));
    for (Session session : sessions.all()) {
      environments.preparationsOf(session).inherited().forEach(id -> holders.put(id, session.id()));
    }
    return holders;
  }

  @Override
  public Set<String> ids() throws IOException {
    return byEnvironment().keySet();
  }
}
