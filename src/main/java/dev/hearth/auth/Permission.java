package dev.hearth.auth;

import java.util.List;

/** What a call needs, and the roles of which any one grants it. */
public enum Permission {
  CONNECT(Role.USER, Role.GATEWAY),
  UNCONFINED(Role.TRUSTED),
  OWN_WORK(Role.USER, Role.VIEWER, Role.ADMIN),
  OWN_FILES(Role.USER, Role.GATEWAY, Role.ADMIN),
  READ(Role.VIEWER, Role.ADMIN),
  CHANGE(Role.ADMIN);

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<Role> roles;

  Permission(Role... roles) {
    this.roles = List.of(roles);
  }

  List<Role> roles() {
    return roles;
  }
}
