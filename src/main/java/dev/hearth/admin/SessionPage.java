package dev.hearth.admin;

import java.time.Instant;
import java.util.List;

/** One page of the list of sessions. The token is empty on the last page. */
public record SessionPage(List<Session> sessions, String nextPageToken) {
  public SessionPage {
    sessions = List.copyOf(sessions);
  }

  /** One row. */
  public record Session(
      String userId,
      String sessionId,
      Instant startTime,
      Instant lastAccessTime,
      int runningOperations,
      int variableCount,
      long totalSizeBytes,
      boolean valid) {}
}
