package dev.hearth.admin.queries;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.hearth.workers.output.OutputLine;
import dev.hearth.workers.output.OutputPage;
import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A page of a session's output, as the admin API shows it. */
@Schema(
    name = "OutputPage",
    requiredProperties = {"lines", "next", "dropped"})
public record OutputView(
    List<Line> lines,
    long next,
    long dropped,
    @Schema(description = "The cursor is from before a restart, so lines may have been lost.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean restarted) {
  public OutputView {
    lines = List.copyOf(lines);
  }

  /** A line, or a piece of a long or unfinished one. */
  @Schema(
      name = "OutputLine",
      requiredProperties = {"time", "stream", "text"})
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Line(
      Instant time,
      String stream,
      String text,
      @Schema(description = "The same for all pieces of one line, such as a progress bar.")
          @Nullable String lineId) {
    private static Line of(OutputLine line) {
      return new Line(line.time(), line.stream(), line.text(), line.lineId());
    }
  }

  static OutputView of(OutputPage page, boolean restarted) {
    List<Line> lines = page.lines().stream().map(Line::of).toList();
    return new OutputView(lines, page.next(), page.dropped(), restarted);
  }
}
