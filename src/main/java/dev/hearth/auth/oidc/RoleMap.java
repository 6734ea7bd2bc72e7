package dev.hearth.auth.oidc;

import dev.hearth.auth.AuthConfig;
import dev.hearth.auth.Role;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Turns a provider's groups into roles. */
final class RoleMap {
  private final AuthConfig.Oidc settings;

  RoleMap(AuthConfig.Oidc settings) {
    this.settings = settings;
  }

  /** Whether the settings give no token any role. */
  boolean isEmpty() {
    return settings.rolePrefix().isEmpty()
        && settings.defaultRoles().isEmpty()
        && Arrays.stream(Role.values()).allMatch(role -> listedFor(role).isEmpty());
  }

  Set<Role> rolesOf(Set<String> groups) {
    Set<Role> roles = EnumSet.noneOf(Role.class);
    settings.defaultRoles().ifPresent(roles::addAll);
    for (Role role : Role.values()) {
      // Without a prefix, an unrelated group that happens to be called "admin" grants nothing.
      boolean named =
          settings.rolePrefix().map(prefix -> groups.contains(prefix + role.label())).orElse(false);
      if (named || listedFor(role).stream().anyMatch(groups::contains)) {
        roles.add(role);
      }
    }
    return roles;
  }

  private List<String> listedFor(Role role) {
    var listed =
        switch (role) {
          case USER -> settings.groups().user();
          case GATEWAY -> settings.groups().gateway();
          case TRUSTED -> settings.groups().trusted();
          case VIEWER -> settings.groups().viewer();
          case ADMIN -> settings.groups().admin();
        };
    // People put a space after a comma.
    return listed.orElse(List.of()).stream().map(String::strip).toList();
  }
}
