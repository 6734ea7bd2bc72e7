package dev.hearth.workers.output;

import java.io.Serializable;
import java.util.List;

/**
 * A session's lines after a cursor.
 *
 * @param next the cursor after these lines
 * @param dropped how many lines between the two cursors have been discarded
 */
public record OutputPage(List<OutputLine> lines, long next, long dropped) implements Serializable {
  public OutputPage {
    lines = List.copyOf(lines);
  }
}
