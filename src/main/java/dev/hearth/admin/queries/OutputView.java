package dev.hearth.admin.queries;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.hearth.workers.output.OutputLine;
import dev.hearth.workers.output.OutputPage;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** A page of a session's output, as the admin API shows it. */
@Schema(
    name = "OutputPage",
    requiredProperties = {"lines", "next", "dropped"})
public record OutputView(
    List<OutputLine> lines,
    long next,
    long dropped,
    @Schema(description = "The cursor is from before a restart, so lines may have been lost.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean restarted) {
  public OutputView {
    lines = List.copyOf(lines);
  }

  static OutputView of(OutputPage page, long after) {
    boolean restarted = after != 0 && !page.follows(after);
    return new OutputView(page.lines(), page.next(), page.dropped(), restarted);
  }
}
