package dev.hearth.auth;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What a token allows. */
public enum Role {
  /** Uses Connect as the token's own user, and sees that user's work in the admin API. */
  USER,
  /** Uses Connect as whichever user it states. */
  GATEWAY,
  /** May all that a user may, and is not confined. Nor are the users of a gateway that has it. */
  TRUSTED,
  /** Reads the admin API. */
  VIEWER,
  /** Reads and changes through the admin API. */
  ADMIN;

  /** The spelling in files, claims and messages. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static Optional<Role> withLabel(String label) {
    return Arrays.stream(values()).filter(role -> role.label().equals(label)).findFirst();
  }
}
