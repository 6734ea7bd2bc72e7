package dev.hearth.rights;

import dev.hearth.common.SafeText;
import dev.hearth.spark.Forbidden;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides every right. The owner, the database's owner and an admin manage a securable. Nobody else
 * has a right that was not granted.
 */
@Startup
@Singleton
public final class Rights {
  private final Holdings holdings;
  private final Groups groups;
  private final RightsFile file;

  Rights(Holdings holdings, Groups groups, RightsFile file) {
    this.holdings = holdings;
    this.groups = groups;
    this.file = file;
  }

  /** With the groups that the user has now, so do not keep it. */
  public Actor actor(String user, boolean admin) {
    return new Actor(new Principal(user, false), groups.of(user), admin);
  }

  /** Those whose rights a view or a function reads with. It reads what all of them may. */
  public List<Actor> lendersOf(Securable securable) {
    Holding holding = holdings.of(securable);
    return Stream.of(holding.owner(), holding.author())
        .filter(Objects::nonNull)
        .map(
            who ->
                who.group()
                    ? new Actor(who, Set.of(), who.equals(Principal.ADMINS))
                    : actor(who.name(), false))
        .toList();
  }

  /** Changes whenever somebody's rights may have. */
  public long version() {
    return file.version();
  }

  /** Whether the actor may grant, alter, rename and drop. */
  public boolean manages(Actor actor, Securable securable) {
    return actor.admin() || owns(actor, securable);
  }

  /** An admin reads and writes every table, but needs a grant for a location or a secret. */
  public boolean may(Actor actor, Privilege privilege, Securable securable) {
    return (actor.admin() && !securable.catalog().isEmpty())
        || owns(actor, securable)
        || grantsOn(securable)
            .anyMatch(grant -> grant.privilege() == privilege && actor.is(grant.to()));
  }

  /** Whether the actor has some right on it, or for a database on something in it. */
  public boolean sees(Actor actor, Securable securable) {
    return hasSomeRight(actor, securable)
        || holdings.within(securable).anyMatch(inner -> hasSomeRight(actor, inner));
  }

  /**
   * With those on its database. One who does not manage it sees only the grants that count for
   * them.
   */
  public List<ShownGrant> grantsShown(Actor actor, Securable securable) {
    List<ShownGrant> shown = new ArrayList<>();
    for (Securable on : Stream.concat(Stream.of(securable), securable.parent().stream()).toList()) {
      for (Grant grant : holdings.of(on).grants()) {
        if (securable.kind().privileges().contains(grant.privilege())
            && (manages(actor, securable) || actor.is(grant.to()))) {
          shown.add(
              new ShownGrant(
                  grant.to().name(), grant.privilege().label(), on.kind().name(), on.fullName()));
        }
      }
    }
    return shown;
  }

  /** Each location on which the actor has this privilege. */
  public List<String> locations(Actor actor, Privilege privilege) {
    return holdings
        .locations()
        .filter(location -> may(actor, privilege, location))
        .map(Securable::name)
        .toList();
  }

  /** Throws INSUFFICIENT_PERMISSIONS unless the actor {@link #may}. */
  public void require(Actor actor, Privilege privilege, Securable securable) {
    if (!may(actor, privilege, securable)) {
      throw refusal(actor, privilege, securable);
    }
  }

  /** Refuses with the first privilege of its kind, unless the actor {@link #sees} it. */
  public void requireSome(Actor actor, Securable securable) {
    if (!sees(actor, securable)) {
      throw refusal(actor, securable.kind().privileges().get(0), securable);
    }
  }

  /** {@code verb} is such as "drop". */
  public void requireManager(Actor actor, String verb, Securable securable) {
    if (!manages(actor, securable)) {
      throw Forbidden.lacking(
          actor.self().toString(),
          verb + " " + securable,
          "Only its owner, its database's owner and an admin may.");
    }
  }

  /** Never returns: write {@code throw refusal(...)}. */
  public static RuntimeException refusal(Actor actor, Privilege privilege, Securable securable) {
    throw Forbidden.lacking(
        actor.self().toString(),
        privilege.verb() + " " + securable,
        "Its owner or an admin can allow it: GRANT %s ON %s TO `%s`."
            .formatted(
                privilege.label(), securable.inSql(), SafeText.cut(actor.self().name(), 200)));
  }

  private boolean hasSomeRight(Actor actor, Securable securable) {
    return manages(actor, securable)
        || grantsOn(securable)
            .anyMatch(
                grant ->
                    actor.is(grant.to())
                        && securable.kind().privileges().contains(grant.privilege()));
  }

  /** A location has no owner. */
  private boolean owns(Actor actor, Securable securable) {
    return securable.kind() != Securable.Kind.LOCATION
        && withDatabase(securable).anyMatch(holding -> actor.is(holding.owner()));
  }

  private Stream<Grant> grantsOn(Securable securable) {
    return withDatabase(securable).flatMap(holding -> holding.grants().stream());
  }

  private Stream<Holding> withDatabase(Securable securable) {
    return Stream.concat(Stream.of(securable), securable.parent().stream()).map(holdings::of);
  }
}
