package dev.hearth.rights;

import java.util.Set;

/**
 * Somebody whose rights are asked for. {@link Rights} makes them.
 *
 * @param self a user, or a group that owns a view
 * @param groups those that it belongs to, besides users
 */
public record Actor(Principal self, Set<String> groups, boolean admin) {
  /** Whether what the principal holds counts for this actor. */
  public boolean is(Principal principal) {
    if (principal.equals(Principal.ADMINS)) {
      return admin;
    }
    return principal.equals(self)
        || principal.equals(Principal.USERS)
        || (principal.group() && groups.contains(principal.name()));
  }
}
