package dev.hearth.access.owners;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import com.google.common.collect.Maps;
import dev.hearth.access.Access;
import dev.hearth.access.Securables;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Holdings;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.catalog.CatalogDatabase;
import org.apache.spark.sql.catalyst.catalog.CatalogFunction;
import org.apache.spark.sql.catalyst.catalog.CatalogStatistics;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogWithListener;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Lies around whichever catalog the server has. It gives what is created to its maker, and lists
 * only what the user sees. It also checks changes, since pipelines make them without a command.
 */
final class OwnedCatalog extends ExternalCatalogWithListener {
  /** Spark replaces a view, a function or a table by dropping it and then creating it. */
  private static final ThreadLocal<@Nullable Securable> JUST_DROPPED = new ThreadLocal<>();

  private final ExternalCatalogWithListener inner;
  private final Access access;
  private final Rights rights;
  private final Holdings holdings;
  private final Creations creations;
  private final Consumer<Securable> functionChanged;

  OwnedCatalog(
      ExternalCatalogWithListener inner,
      Access access,
      Rights rights,
      Holdings holdings,
      Creations creations,
      Consumer<Securable> functionChanged) {
    super(inner);
    this.inner = inner;
    this.access = access;
    this.rights = rights;
    this.holdings = holdings;
    this.creations = creations;
    this.functionChanged = functionChanged;
  }

  @Override
  public ExternalCatalog unwrapped() {
    return inner.unwrapped();
  }

  @Override
  public Seq<String> listDatabases() {
    return seen(inner.listDatabases(), Securable::ofDatabase);
  }

  @Override
  public Seq<String> listDatabases(String pattern) {
    return seen(inner.listDatabases(pattern), Securable::ofDatabase);
  }

  @Override
  public Seq<String> listTables(String db) {
    return seen(inner.listTables(db), name -> Securable.ofTable(db, name));
  }

  @Override
  public Seq<String> listTables(String db, String pattern) {
    return seen(inner.listTables(db, pattern), name -> Securable.ofTable(db, name));
  }

  @Override
  public Seq<String> listViews(String db, String pattern) {
    return seen(inner.listViews(db, pattern), name -> Securable.ofTable(db, name));
  }

  @Override
  public Seq<String> listFunctions(String db, String pattern) {
    return seen(inner.listFunctions(db, pattern), name -> Securable.ofFunction(db, name));
  }

  @Override
  public CatalogFunction getFunction(String db, String name) {
    CatalogFunction function = inner.getFunction(db, name);
    access.checkLookup(Securable.ofFunction(db, name));
    return function;
  }

  @Override
  public void createDatabase(CatalogDatabase database, boolean ignoreIfExists) {
    create(
        Securable.ofDatabase(database.name()),
        false,
        ignoreIfExists,
        () -> inner.createDatabase(database, false));
  }

  @Override
  public void createTable(CatalogTable table, boolean ignoreIfExists) {
    create(
        Securables.of(table),
        table.viewText().isDefined(),
        ignoreIfExists,
        () -> inner.createTable(table, false));
  }

  @Override
  public void createFunction(String db, CatalogFunction function) {
    Securable name = Securable.ofFunction(db, function.identifier().funcName());
    create(name, true, false, () -> inner.createFunction(db, function));
    functionChanged.accept(name);
  }

  @Override
  public void renameTable(String db, String from, String to) {
    Securable old = Securable.ofTable(db, from);
    rights.requireManager(access.actor(), "rename", old);
    creations.rename(
        old, Securable.ofTable(db, to), () -> run(() -> inner.renameTable(db, from, to)));
  }

  @Override
  public void alterTable(CatalogTable table) {
    Securable name = Securables.of(table);
    if (table.viewText().isEmpty()) {
      requireModify(name);
    } else if (!meaning(table)
        .equals(meaning(unwrapped().getTable(name.database(), name.name())))) {
      redefine(name);
    }
    inner.alterTable(table);
  }

  @Override
  public void alterTableSchema(String db, String table, StructType schema) {
    requireModify(Securable.ofTable(db, table));
    inner.alterTableSchema(db, table, schema);
  }

  @Override
  public void alterTableStats(String db, String table, Option<CatalogStatistics> statistics) {
    requireModify(Securable.ofTable(db, table));
    inner.alterTableStats(db, table, statistics);
  }

  /** An overwrite needs only MODIFY. {@code CommandRights} asks more of DROP itself. */
  @Override
  public void dropTable(String db, String table, boolean ignoreIfMissing, boolean purge) {
    Securable name = Securable.ofTable(db, table);
    Actor actor = access.actor();
    if (!name.isDraft() && !rights.manages(actor, name) && Securables.exists(name)) {
      if (unwrapped().getTable(db, table).viewText().isDefined()) {
        rights.requireManager(actor, "replace", name);
      }
      requireModify(name);
    }
    inner.dropTable(db, table, ignoreIfMissing, purge);
    JUST_DROPPED.set(name);
  }

  @Override
  public void dropFunction(String db, String function) {
    Securable name = Securable.ofFunction(db, function);
    rights.requireManager(access.actor(), "drop or replace", name);
    inner.dropFunction(db, function);
    JUST_DROPPED.set(name);
    functionChanged.accept(name);
  }

  private void create(Securable name, boolean lends, boolean ignoreIfExists, Runnable inCatalog) {
    boolean replaces = name.equals(JUST_DROPPED.get()) && holdings.has(name);
    JUST_DROPPED.remove();
    try {
      if (replaces && lends) {
        redefine(name);
      }
      if (replaces || name.isDraft()) {
        inCatalog.run();
      } else if (!ignoreIfExists || !Securables.exists(name)) {
        name.parent()
            .ifPresent(database -> rights.require(access.actor(), Privilege.CREATE, database));
        creations.create(name, Creations.ofMaker(), () -> run(inCatalog));
      }
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      if (!ignoreIfExists || !Securables.exists(name)) {
        throw e;
      }
    }
  }

  private void redefine(Securable name) {
    Actor actor = access.actor();
    rights.requireManager(actor, "redefine", name);
    holdings.change(
        name,
        old ->
            old.withOwner(
                old.owner(), actor.admin() || actor.is(old.owner()) ? null : actor.self()));
  }

  /** A view's columns are left out, because any reader's query may bring them up to date. */
  private static List<Object> meaning(CatalogTable view) {
    return List.of(
        view.viewText(),
        Maps.filterKeys(
            asJava(view.properties()),
            key -> key.startsWith("view.") && !key.startsWith("view.query.out.")));
  }

  private void requireModify(Securable table) {
    if (!table.isDraft()) {
      rights.require(access.actor(), Privilege.MODIFY, table);
    }
  }

  private Seq<String> seen(Seq<String> names, Function<String, Securable> securable) {
    Actor actor = access.actor();
    return asScala(
            asJava(names).stream()
                .filter(name -> rights.sees(actor, securable.apply(name)))
                .toList())
        .toSeq();
  }

  private static boolean run(Runnable work) {
    work.run();
    return true;
  }
}
