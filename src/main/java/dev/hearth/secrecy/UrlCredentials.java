package dev.hearth.secrecy;

import java.util.regex.Pattern;

/** The user, password and query of a URL, any of which may let one into an index. */
public final class UrlCredentials {
  /**
   * The first form is for a password whose slashes are not escaped, which uv quotes in its error.
   */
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
