package dev.hearth.secrecy;

/**
 * Blanks the printed lines that errors quote in one HTML, JSON or plain document. It takes a
 * character or a byte of UTF-8 at a time, and keeps the document's length.
 */
public final class QuotedOutput {
  /** What comes before those lines in an error. Its first letter must not occur in it again. */
  public static final String HEADING = "The Python worker's last output:";

  private final boolean json;

  /** The characters that end a text, and that the format escapes inside one. */
  private final String ends;

  private int matched;
  private boolean escaped;

  public QuotedOutput(String contentType) {
    json = contentType.contains("json");
    ends = json ? "\"" : contentType.contains("html") ? "\"<" : "";
  }

  /** What to write in place of the document's next character. */
  public int shown(int next) {
    if (matched < HEADING.length()) {
      matched = next == HEADING.charAt(matched) ? matched + 1 : next == HEADING.charAt(0) ? 1 : 0;
      return next;
    }
    if (!escaped && ends.indexOf(next) >= 0) {
      matched = 0;
      return next;
    }
    escaped = json && !escaped && next == '\\';
    return ' ';
  }
}
