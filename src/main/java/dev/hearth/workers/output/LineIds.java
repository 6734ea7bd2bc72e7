package dev.hearth.workers.output;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Gives the pieces of one stream's line a common id. A progress bar is one line that is redrawn for
 * minutes, while other workers print in between.
 */
final class LineIds {
  private @Nullable String unfinished;

  /** The id for the next piece, or null if it is a whole line. */
  @Nullable String next(boolean endsLine) {
    String id = unfinished == null && !endsLine ? UUID.randomUUID().toString() : unfinished;
    unfinished = endsLine ? null : id;
    return id;
  }
}
