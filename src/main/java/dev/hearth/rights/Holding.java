package dev.hearth.rights;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored about one securable. As JSON it is a stored format.
 *
 * @param author who wrote a view or a function, if that is not its owner. It then reads only what
 *     both may, or anybody could borrow an owner's rights by writing or handing over a view
 * @param lastWriteMillis since the epoch, or zero
 */
public record Holding(
    Principal owner,
    @Nullable Principal author,
    List<Grant> grants,
    @Nullable String lastWriter,
    long lastWriteMillis) {
  /** For whatever nothing is stored about. */
  static final Holding UNKNOWN = ownedBy(Principal.ADMINS);

  /** Belongs to the admins, and lends none of their rights. */
  public static final Holding NOBODYS = UNKNOWN.withOwner(Principal.ADMINS, Principal.USERS);

  public Holding {
    grants = List.copyOf(new LinkedHashSet<>(grants));
  }

  public static Holding ownedBy(Principal owner) {
    return new Holding(owner, null, List.of(), null, 0);
  }

  public Holding withOwner(Principal newOwner, @Nullable Principal newAuthor) {
    return new Holding(newOwner, newAuthor, grants, lastWriter, lastWriteMillis);
  }

  public Holding granting(List<Grant> added) {
    return withGrants(Stream.concat(grants.stream(), added.stream()).toList());
  }

  public Holding revoking(Predicate<Grant> removed) {
    return withGrants(grants.stream().filter(removed.negate()).toList());
  }

  Holding writtenBy(String user) {
    return new Holding(owner, author, grants, user, System.currentTimeMillis());
  }

  /** What a group that is dropped has owned goes to the admins, and lends none of their rights. */
  Holding without(Principal group) {
    Holding rest = revoking(grant -> grant.to().equals(group));
    return group.equals(owner) || group.equals(author)
        ? rest.withOwner(group.equals(owner) ? Principal.ADMINS : owner, Principal.USERS)
        : rest;
  }

  private Holding withGrants(List<Grant> all) {
    return new Holding(owner, author, all, lastWriter, lastWriteMillis);
  }
}
