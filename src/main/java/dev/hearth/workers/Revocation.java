package dev.hearth.workers;

import dev.hearth.environment.SessionId;
import java.io.Serializable;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A session has closed, or has lost some variables, so processes that hold them must go. */
record Revocation(SessionId session, boolean closed, Set<String> names) implements Serializable {
  Revocation {
    names = Set.copyOf(names);
  }

  static Revocation close(SessionId session) {
    return new Revocation(session, true, Set.of());
  }

  static Revocation removal(SessionId session, Set<String> names) {
    return new Revocation(session, false, names);
  }

  /** Whether it concerns something that holds these variables for this session. */
  boolean covers(@Nullable SessionId owner, Set<String> held) {
    return session.equals(owner) && (closed || !Collections.disjoint(names, held));
  }
}
