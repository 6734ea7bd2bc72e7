package dev.hearth.python.setup;

import dev.hearth.common.SessionId;
import java.io.IOException;
import java.util.Map;
import java.util.Set;

/** The environments that stored sessions will need when their clients come back. */
public interface StoredHolds {
  /** The ids of each session's environments. One that is being restored is still among them. */
  Map<SessionId, Set<String>> bySession() throws IOException;
}
