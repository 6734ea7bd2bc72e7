package dev.hearth.auth;

import com.google.common.collect.Sets;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;

/** Somebody whose credential was accepted. */
public final class Caller {
  /** Everybody, on a server without authentication. */
  public static final Caller LOCAL = new Caller("local", EnumSet.allOf(Role.class));

  private final String name;
  private final Set<Role> roles;

  public Caller(String name, Set<Role> roles) {
    this.name = name;
    this.roles =
        Set.copyOf(roles.contains(Role.TRUSTED) ? Sets.union(roles, Set.of(Role.USER)) : roles);
  }

  /** The user id that a Connect request runs as, given the one that it states. */
  public String connectUser(String statedUser) {
    return roles.contains(Role.GATEWAY) ? statedUser : name;
  }

  public String name() {
    return name;
  }

  public boolean may(Permission permission) {
    return permission.roles().stream().anyMatch(roles::contains);
  }

  public Set<String> roleLabels() {
    return roles.stream().map(Role::label).collect(Collectors.toUnmodifiableSet());
  }
}
