package dev.hearth.access.grants;

import dev.hearth.access.Access;
import dev.hearth.spark.Forbidden;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.sql.catalyst.catalog.GlobalTempViewManager;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Keeps each global temporary view to the user who made it. Others who are not confined see all.
 */
final class GlobalViews extends GlobalTempViewManager {
  private final Access access;
  private final Map<String, String> owners = new HashMap<>();

  GlobalViews(String database, Access access) {
    super(database);
    this.access = access;
  }

  @Override
  public synchronized Option<TemporaryViewRelation> get(String name) {
    check(name);
    return super.get(name);
  }

  @Override
  public synchronized void create(String name, TemporaryViewRelation view, boolean replace) {
    check(name);
    super.create(name, view, replace);
    owners.put(name, CurrentUserContext.getCurrentUserOrEmpty());
  }

  @Override
  public synchronized boolean update(String name, TemporaryViewRelation view) {
    check(name);
    return super.update(name, view);
  }

  @Override
  public synchronized boolean remove(String name) {
    check(name);
    owners.remove(name);
    return super.remove(name);
  }

  @Override
  public synchronized boolean rename(String from, String to) {
    check(from);
    boolean renamed = super.rename(from, to);
    if (renamed) {
      owners.put(to, Objects.requireNonNull(owners.remove(from)));
    }
    return renamed;
  }

  @Override
  public synchronized Seq<String> listViewNames(String pattern) {
    List<String> all = CollectionConverters.asJava(super.listViewNames(pattern));
    return CollectionConverters.asScala(all.stream().filter(this::isOpen).toList()).toSeq();
  }

  private boolean isOpen(String name) {
    String owner = owners.get(name);
    return owner == null
        || access.confinedUser().filter(user -> !user.name().equals(owner)).isEmpty();
  }

  private void check(String name) {
    if (!isOpen(name)) {
      throw Forbidden.raise(
          "use another user's global temporary view " + Forbidden.quote(name),
          "To share it, its owner can create a view and grant it.");
    }
  }
}
