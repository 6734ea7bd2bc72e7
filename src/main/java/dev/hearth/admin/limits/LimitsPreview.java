package dev.hearth.admin.limits;

import dev.hearth.admin.sessions.EnvironmentView.Problem;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** What a change of the limits would do. */
public record LimitsPreview(
    @Schema(description = "The sessions that are valid now, and would not be.")
        List<BrokenSession> brokenSessions,
    @Schema(description = "How many are invalid now, and would stay so.") int stillInvalid) {
  public LimitsPreview {
    brokenSessions = List.copyOf(brokenSessions);
  }

  /** A session, and what would be wrong with it. */
  public record BrokenSession(String userId, String sessionId, List<Problem> problems) {
    public BrokenSession {
      problems = List.copyOf(problems);
    }
  }
}
