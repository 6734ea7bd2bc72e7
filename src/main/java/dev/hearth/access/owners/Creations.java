package dev.hearth.access.owners;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.hearth.access.Access;
import dev.hearth.access.Securables;
import dev.hearth.common.ErrorCondition;
import dev.hearth.rights.Holding;
import dev.hearth.rights.Holdings;
import dev.hearth.rights.Principal;
import dev.hearth.rights.Securable;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.inject.Singleton;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.jspecify.annotations.Nullable;

/**
 * Stores a name's owner before the catalog has the name, and forgets it after the catalog has lost
 * it. So a crash leaves at most the grants of a name that does not exist, and the next creation
 * ends those. It holds no lock while the catalog works, since a commit may be waiting for this one.
 */
@Singleton
final class Creations {
  private final Holdings holdings;
  private final Access access;
  private final Multiset<Securable> underWay = HashMultiset.create();

  Creations(Holdings holdings, Access access) {
    this.holdings = holdings;
    this.access = access;
  }

  /** What its maker's new table, function or database starts with. */
  static Holding ofMaker() {
    return Holding.ownedBy(Principal.ofUser(CurrentUserContext.getCurrentUserOrEmpty()));
  }

  /**
   * @param inCatalog must fail if the name exists
   */
  <T extends @Nullable Object> T create(Securable name, Holding holding, Supplier<T> inCatalog) {
    begin(name, holding);
    boolean unfinished = false;
    try {
      T result = inCatalog.get();
      if (!holdings.of(name).owner().equals(holding.owner())) {
        holdings.begin(name, holding);
      }
      return result;
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      unfinished = SparkErrors.has(e, ErrorCondition.COMMIT_UNFINISHED);
      throw e;
    } finally {
      synchronized (this) {
        underWay.remove(name);
      }
      if (!unfinished) {
        forgetIfGone(name);
      }
    }
  }

  /** The new name has the grants before the catalog has it, and the old one until it is gone. */
  <T extends @Nullable Object> T rename(Securable from, Securable to, Supplier<T> inCatalog) {
    Holding before = holdings.of(from);
    T result = create(to, before, inCatalog);
    synchronized (this) {
      // A rename can wait long for its table, and a revoke meanwhile must not be lost.
      if (isGone(from) && !holdings.of(from).equals(before)) {
        holdings.begin(to, holdings.of(from));
      }
      forgetIfGone(from);
    }
    return result;
  }

  synchronized void forgetIfGone(Securable name) {
    if (isGone(name)) {
      holdings.forget(name);
      access.closeFoldersOf(name);
    }
  }

  private boolean isGone(Securable name) {
    return !underWay.contains(name) && !Securables.exists(name);
  }

  /** Of two who want one name at once, neither owns it until one has won. */
  private synchronized void begin(Securable name, Holding holding) {
    if (!Securables.exists(name)) {
      boolean contested =
          underWay.contains(name) && !holdings.of(name).owner().equals(holding.owner());

      holdings.begin(name, contested ? Holding.NOBODYS : holding);
    }
    underWay.add(name);
  }
}
