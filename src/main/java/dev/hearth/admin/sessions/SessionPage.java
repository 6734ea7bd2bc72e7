package dev.hearth.admin.sessions;

import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** One page of the list of sessions. */
public record SessionPage(
    List<Session> sessions,
    @Schema(description = "Empty on the last page.") String nextPageToken,
    @Schema(description = "How many sessions match, on all pages together.") int totalSize) {
  public SessionPage {
    sessions = List.copyOf(sessions);
  }

  /** One row. */
  public record Session(
      String userId,
      String sessionId,
      Instant startTime,
      Instant lastAccessTime,
      @Schema(description = "Queries of every kind that have not ended, streams included.")
          int runningOperations,
      int variableCount,
      long totalSizeBytes,
      @Schema(description = "False if queries that need Python are refused.") boolean valid,
      @Schema(description = "Cleared or changed values that running work still uses.")
          int retainedCount,
      @Schema(description = "Kept through a restart, and not used since.") boolean stored) {}
}
