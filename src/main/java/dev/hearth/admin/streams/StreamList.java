package dev.hearth.admin.streams;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.hearth.streams.KeptStreamView;
import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The kept streams that the caller may see, by user and then by name. */
public record StreamList(List<StreamInfo> streams) {

  /**
   * One kept stream.
   *
   * @param lastProgressTime null until a trigger has run to its end since the server's start
   * @param restarts since the server's start
   * @param error the last failure, until a trigger has succeeded
   */
  @Schema(requiredProperties = {"name", "userId", "state", "lastProgressTime", "restarts"})
  public record StreamInfo(
      String name,
      String userId,
      @Schema(enumeration = {"running", "retrying"}) String state,
      @Schema(nullable = true) @Nullable Instant lastProgressTime,
      int restarts,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String error) {

    static StreamInfo of(KeptStreamView stream) {
      return new StreamInfo(
          stream.name(),
          stream.userId(),
          stream.running() ? "running" : "retrying",
          stream.lastProgress(),
          stream.restarts(),
          stream.error());
    }
  }
}
