package dev.hearth.auth;

import com.google.common.collect.Sets;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Somebody whose credential was accepted. */
public final class Caller {
  /** Everybody, on a server without authentication. */
  public static final Caller LOCAL = new Caller("local", EnumSet.allOf(Role.class));

  private final String name;
  private final Set<Role> roles;

  private final Optional<Set<String>> groups;

  public Caller(String name, Set<Role> roles) {
    this(name, roles, Optional.empty());
  }

  public Caller(String name, Set<Role> roles, Optional<Set<String>> groups) {
    this.groups = groups.map(Set::copyOf);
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

  /** The groups of an OIDC token. Empty for any other credential. */
  public Optional<Set<String>> groups() {
    return groups;
  }

  /** A gateway's role admin is its own, and does not pass to the users that it states. */
  public boolean isAdminAs(String user) {
    return roles.contains(Role.ADMIN) && name.equals(user);
  }

  public boolean may(Permission permission) {
    return permission.roles().stream().anyMatch(roles::contains);
  }

  public Set<String> roleLabels() {
    return roles.stream().map(Role::label).collect(Collectors.toUnmodifiableSet());
  }
}
