package dev.hearth.workers;

import dev.hearth.common.SessionId;
import java.io.Serializable;
import java.util.List;

/**
 * One live fork server.
 *
 * @param sessions those whose variables or modules it holds. Empty if any session can use it
 * @param memoryBytes resident memory, without that of the workers it has forked
 */
public record ForkServerReport(List<SessionId> sessions, long pid, long memoryBytes)
    implements Serializable {
  public ForkServerReport {
    sessions = List.copyOf(sessions);
  }
}
