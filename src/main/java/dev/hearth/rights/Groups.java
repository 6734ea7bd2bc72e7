package dev.hearth.rights;

import com.google.common.collect.Maps;
import dev.hearth.auth.gate.CallerAdmitted;
import dev.hearth.rights.RightsFile.Names;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The groups that admins keep, and the groups that each user's latest OIDC token has named. */
@Singleton
public final class Groups {
  private final RightsFile file;
  private final Holdings holdings;
  private final Map<String, Set<String>> members;

  /** Stored, because a view's owner and a stream's user are not there to show a token. */
  private final Map<String, Set<String>> fromTokens;

  Groups(RightsFile file, Holdings holdings) {
    this.file = file;
    this.holdings = holdings;
    members = new ConcurrentHashMap<>(file.names(Names.GROUP_MEMBERS));
    fromTokens = new ConcurrentHashMap<>(file.names(Names.TOKEN_GROUPS));
  }

  /** A name is a group's if there is one, in any letter case, and otherwise a user's. */
  public Principal principal(String name) {
    return Stream.concat(Stream.of(Principal.USERS.name()), members.keySet().stream())
        .filter(name::equalsIgnoreCase)
        .findAny()
        .map(group -> new Principal(group, true))
        .orElseGet(() -> new Principal(name, false));
  }

  /** Each group but users, with the members that admins have added. */
  public SortedMap<String, Set<String>> all() {
    return new TreeMap<>(members);
  }

  Set<String> of(String user) {
    Set<String> claimed = fromTokens.getOrDefault(user, Set.of());
    return Set.copyOf(
        Maps.filterEntries(
                members,
                group -> claimed.contains(group.getKey()) || group.getValue().contains(user))
            .keySet());
  }

  public void create(String group, Set<String> users) {
    change(Names.GROUP_MEMBERS, group, old -> old == null ? users : old);
  }

  public void changeMembers(String group, UnaryOperator<Set<String>> how) {
    change(Names.GROUP_MEMBERS, group, old -> old == null ? null : how.apply(old));
  }

  /** Its grants go first, so that no crash leaves them to a later group of that name. */
  public void drop(String group) {
    holdings.dropGroup(new Principal(group, true));
    change(Names.GROUP_MEMBERS, group, old -> null);
  }

  /** The token counts even if the disk is full. */
  void noteToken(@Observes CallerAdmitted event) {
    String user = event.caller().name();
    Set<String> groups = event.caller().groups().orElse(null);
    if (groups != null && !groups.equals(fromTokens.getOrDefault(user, Set.of()))) {
      try {
        change(Names.TOKEN_GROUPS, user, old -> groups);
      } catch (Exception notStored) {
        fromTokens.put(user, groups);
        file.announce();
      }
    }
  }

  /** To the function and from it, null stands for a name that is not stored. */
  private void change(Names table, String name, UnaryOperator<@Nullable Set<String>> change) {
    Map<String, Set<String>> known = table == Names.GROUP_MEMBERS ? members : fromTokens;
    synchronized (this) {
      Set<String> names = change.apply(known.get(name));
      file.store(() -> file.put(table, name, names));
      known.compute(name, (same, old) -> names == null ? null : Set.copyOf(names));
    }
    file.announce();
  }
}
