package dev.hearth.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.InvalidFieldException;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.function.BiFunction;

/**
 * Page sizes and page tokens. A token holds the two-part sort key of a page's last row, which
 * unlike an offset stays right while rows come and go.
 */
public final class Paging {
  private static final int DEFAULT_SIZE = 100;
  private static final int MAX_SIZE = 1000;
  private static final String VERSION = "1";

  private Paging() {}

  public static int size(int asked) {
    if (asked < 0) {
      throw new InvalidFieldException("pageSize", "must not be negative");
    }
    return asked == 0 ? DEFAULT_SIZE : Math.min(asked, MAX_SIZE);
  }

  /** The first part must not contain the separator. */
  public static String token(String separator, String first, String second) {
    String text = String.join(separator, VERSION, first, second);
    return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
  }

  public static <K> K key(String token, String separator, BiFunction<String, String, K> ofParts) {
    try {
      String[] parts = new String(Base64.getUrlDecoder().decode(token), UTF_8).split(separator, 3);
      if (parts.length == 3 && parts[0].equals(VERSION)) {
        return ofParts.apply(parts[1], parts[2]);
      }
    } catch (IllegalArgumentException | DateTimeException malformed) {
      // Refused below.
    }
    throw new InvalidFieldException("pageToken", "is not a token that an earlier page gave");
  }
}
