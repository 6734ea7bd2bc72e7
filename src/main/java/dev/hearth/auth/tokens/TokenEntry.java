package dev.hearth.auth.tokens;

import dev.hearth.auth.Role;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A line of the token file: {@code sha256:HEX ROLE[,ROLE] EXPIRY USER}. The user comes last, so it
 * may hold spaces. No complaint quotes the line, which could be a token pasted by mistake.
 */
public record TokenEntry(String hash, Set<Role> roles, @Nullable Instant expiry, String user) {
  private static final Pattern HASH = Pattern.compile("sha256:[0-9a-f]{64}");
  private static final Pattern USER = Pattern.compile("[^\\p{Cc}\\p{Zl}\\p{Zp}]+");
  private static final String NEVER = "never";

  public TokenEntry {
    roles = Set.copyOf(roles);
    if (!HASH.matcher(hash).matches()) {
      throw new IllegalArgumentException("the hash must be sha256: and 64 lower-case hex digits");
    }
    if (!USER.matcher(user).matches() || !user.equals(user.strip())) {
      throw new IllegalArgumentException(
          "the user must not be empty, hold a control character, or begin or end with a space");
    }
  }

  static TokenEntry parse(String line) {
    String[] fields = line.split("[ \t]+", 4);
    if (fields.length < 4) {
      throw new IllegalArgumentException("a line needs a hash, roles, an expiry and a user");
    }
    return new TokenEntry(fields[0], parseRoles(fields[1]), parseExpiry(fields[2]), fields[3]);
  }

  public static Set<Role> parseRoles(String labels) {
    Set<Role> roles = EnumSet.noneOf(Role.class);
    for (String label : labels.split(",", -1)) {
      roles.add(
          Role.withLabel(label)
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "a role must be user, trusted, gateway, viewer or admin")));
    }
    return roles;
  }

  private static @Nullable Instant parseExpiry(String text) {
    try {
      return text.equals(NEVER) ? null : Instant.parse(text);
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "the expiry must be never, or a time such as 2030-01-31T00:00:00Z");
    }
  }

  String toLine() {
    return String.join(" ", hash, rolesText(), expiryText(), user);
  }

  public String rolesText() {
    return roles.stream().sorted().map(Role::label).collect(Collectors.joining(","));
  }

  public String expiryText() {
    return expiry == null ? NEVER : expiry.toString();
  }

  public boolean hasExpired(Instant now) {
    return expiry != null && !now.isBefore(expiry);
  }
}
