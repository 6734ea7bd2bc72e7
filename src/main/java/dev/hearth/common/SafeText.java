package dev.hearth.common;

/** Shortens and escapes users' text for a message or a log line. */
public final class SafeText {
  private static final int NAME_LENGTH = 32;

  private SafeText() {}

  /** A variable's name, cut at 32 characters and escaped. */
  public static String name(String name) {
    return cut(name, NAME_LENGTH);
  }

  /** At most {@code length} characters of the text, escaped, with an ellipsis if it was cut. */
  public static String cut(String text, int length) {
    if (text.codePointCount(0, text.length()) <= length) {
      return escape(text);
    }
    return escape(text.substring(0, text.offsetByCodePoints(0, length))) + "...";
  }

  /** Escapes control and invisible characters, which could forge a log line or drive a terminal. */
  public static String escape(String text) {
    StringBuilder escaped = new StringBuilder(text.length());
    text.codePoints().forEach(point -> append(escaped, point));
    return escaped.toString();
  }

  private static void append(StringBuilder escaped, int point) {
    switch (point) {
      case '\n' -> escaped.append("\\n");
      case '\r' -> escaped.append("\\r");
      case '\t' -> escaped.append("\\t");
      default -> {
        if (isInvisible(point)) {
          escaped.append(String.format("\\u%04x", point));
        } else {
          escaped.appendCodePoint(point);
        }
      }
    }
  }

  private static boolean isInvisible(int point) {
    int type = Character.getType(point);
    return type == Character.CONTROL
        || type == Character.FORMAT
        || type == Character.SURROGATE
        || type == Character.LINE_SEPARATOR
        || type == Character.PARAGRAPH_SEPARATOR;
  }
}
