package dev.hearth.admin;

import io.quarkus.security.identity.SecurityIdentity;
import jakarta.inject.Singleton;

/** Says whose work the current call's caller may reach. Ask it on the call's own thread. */
@Singleton
public class Audience {
  private final SecurityIdentity identity;

  Audience(SecurityIdentity identity) {
    this.identity = identity;
  }

  /** Whether the caller may know of this user's sessions and queries. If not, they do not exist. */
  public boolean sees(String userId) {
    return identity.hasRole("viewer") || controls(userId);
  }

  /** Whether the caller may cancel this user's queries, and read what they print. */
  public boolean controls(String userId) {
    return identity.hasRole("admin") || (identity.hasRole("user") && name().equals(userId));
  }

  /** Whether the caller has no work of its own, and no say in another's. */
  public boolean onlyViews() {
    return !controls(name());
  }

  private String name() {
    return identity.getPrincipal().getName();
  }
}
