package dev.hearth.rights;

import dev.hearth.common.SafeText;

/** A user or a group. A user and a group of one name are two principals. */
public record Principal(String name, boolean group) {
  /** Holds everybody. */
  public static final Principal USERS = new Principal("users", true);

  /** Stands for whoever has the role admin. It owns whatever has no other owner. */
  public static final Principal ADMINS = new Principal("", true);

  /** A session without a user id works as the server's account. */
  public static Principal ofUser(String name) {
    return name.isEmpty() ? ADMINS : new Principal(name, false);
  }

  @Override
  public String toString() {
    return equals(ADMINS) ? "the admins" : (group ? "the group " : "") + SafeText.cut(name, 200);
  }
}
