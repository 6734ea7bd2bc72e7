package dev.hearth.secrecy;

import java.util.regex.Pattern;

/** Hides the user, password and query string of URLs, any of which may be an index's credential. */
public final class UrlCredentials {
  /** The first alternative matches a password with unescaped slashes, which uv's errors quote. */
  private static final Pattern USER =
      Pattern.compile("://(?:[^/\\s:@\\[]*+:(?!\\d++/)\\S*|[^/\\s]*)@");

  private static final Pattern QUERY = Pattern.compile("(://[^?\\s]*+\\?)[^\\s)`]+");

  private UrlCredentials() {}

  public static String hiddenIn(String text) {
    return QUERY.matcher(USER.matcher(text).replaceAll("://****@")).replaceAll("$1****");
  }

  public static boolean areIn(String text) {
    return !hiddenIn(text).equals(text);
  }
}
