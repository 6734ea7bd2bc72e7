package dev.hearth.admin;

import dev.hearth.rights.Actor;
import dev.hearth.rights.Rights;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** Decides whose sessions and queries the current caller may reach. Use it on the call's thread. */
@Singleton
public class CallerRights {
  private final SecurityIdentity identity;

  private final Rights rights;

  CallerRights(SecurityIdentity identity, Rights rights) {
    this.rights = rights;
    this.identity = identity;
  }

  /** Whether the caller may see this user's sessions and queries. If not, they are "not found". */
  public boolean sees(String userId) {
    return identity.hasRole("viewer") || controls(userId);
  }

  /** The one user whose work the caller may see, or null if it may see everyone's. */
  public @Nullable String seesOnly() {
    return identity.hasRole("viewer") || identity.hasRole("admin") ? null : name();
  }

  /** Whether the caller may cancel this user's queries, and read what they print. */
  public boolean controls(String userId) {
    return identity.hasRole("admin") || (identity.hasRole("user") && name().equals(userId));
  }

  /** Whether the caller is only a viewer, with neither the role user nor admin. */
  public boolean onlyViews() {
    return !controls(name());
  }

  /** The caller, for asking {@link Rights}. */
  public Actor actor() {
    return rights.actor(name(), identity.hasRole("admin"));
  }

  private String name() {
    return identity.getPrincipal().getName();
  }
}
