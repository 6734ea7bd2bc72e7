package dev.hearth.workers.output;

import org.jspecify.annotations.Nullable;

/** The end of what has been printed, as a terminal would show it. Its owner does the locking. */
public final class Tail {
  private static final int KEPT_CHARACTERS = 4096;

  private final StringBuilder text = new StringBuilder();
  private @Nullable String lastLineId;

  /** Joins the pieces of a line, and keeps only the latest state of a progress bar. */
  public void add(String piece, @Nullable String lineId) {
    String line = piece;
    if (lineId != null && lineId.equals(lastLineId) && !text.isEmpty()) {
      int start = text.lastIndexOf("\n", text.length() - 2) + 1;
      line = text.substring(start, text.length() - 1) + piece;
      text.setLength(start);
    }
    lastLineId = lineId;
    // A return at the very end has not overwritten anything yet.
    int redrawn = line.stripTrailing().lastIndexOf('\r') + 1;
    text.append(line, redrawn, line.length()).append('\n');
    if (text.length() > 2 * KEPT_CHARACTERS) {
      text.delete(0, text.length() - KEPT_CHARACTERS);
    }
  }

  public String text() {
    int start = Math.max(0, text.length() - KEPT_CHARACTERS);
    boolean splitsCharacter = !text.isEmpty() && Character.isLowSurrogate(text.charAt(start));
    return text.substring(splitsCharacter ? start + 1 : start).strip();
  }

  void clear() {
    text.setLength(0);
  }
}
