package dev.hearth.admin.python;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.hearth.common.SessionId;
import dev.hearth.python.setup.EnvironmentOverview;
import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The server's environments, the latest used first, and the cap on their disk.
 *
 * @param usedDiskBytes what counts against the cap: environments, interpreters and cached wheels
 */
public record PythonEnvironmentsView(
    List<PythonEnvironmentView> environments, long usedDiskBytes, long maxDiskBytes) {
  /**
   * One environment.
   *
   * @param requested the lines that asked for it. Empty if only the version of Python differs from
   *     the server's, or an earlier release built it
   * @param packages empty until the set has been resolved
   * @param error only if it has failed
   * @param sizeBytes counts the files that it shares with others
   * @param freedBytes what removing it frees. Only for a ready one, in the server's list
   */
  @Schema(
      requiredProperties = {
        "id",
        "python",
        "requested",
        "packages",
        "state",
        "sizeBytes",
        "lastUsedAt",
        "inUse",
        "sessions"
      })
  public record PythonEnvironmentView(
      String id,
      String python,
      List<String> requested,
      List<String> packages,
      EnvironmentOverview.Stage state,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String error,
      long sizeBytes,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long freedBytes,
      Instant lastUsedAt,
      boolean inUse,
      List<EnvironmentUser> sessions) {
    static PythonEnvironmentView of(
        EnvironmentOverview.Row row,
        List<String> requested,
        @Nullable Long freedBytes,
        List<SessionId> sessions) {
      return new PythonEnvironmentView(
          row.id(),
          row.python(),
          requested,
          row.packages(),
          row.stage(),
          row.error(),
          row.sizeBytes(),
          freedBytes,
          row.lastUsed(),
          row.inUse(),
          sessions.stream().map(EnvironmentUser::of).toList());
    }
  }

  /** A session that asks for an environment. */
  public record EnvironmentUser(String userId, String sessionId) {
    static EnvironmentUser of(SessionId session) {
      return new EnvironmentUser(session.userId(), session.sessionId());
    }
  }
}
