package dev.hearth.workers.output;

import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A line of a session's output, or a piece of a long or unfinished one. Its text is masked.
 *
 * @param stream "stdout" or "stderr"
 * @param lineId the same for all pieces of one line, and null for a whole line
 * @param queryId the query that last acquired the worker, or nothing
 */
public record OutputLine(
    Instant time, String stream, String text, @Nullable String lineId, String queryId)
    implements Serializable {
  public OutputLine withText(String other) {
    return new OutputLine(time, stream, other, lineId, queryId);
  }
}
