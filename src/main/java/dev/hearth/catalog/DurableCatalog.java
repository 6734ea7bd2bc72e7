package dev.hearth.catalog;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.catalog.metastore.DerbyMetastore;
import dev.hearth.catalog.metastore.Metastore;
import dev.hearth.catalog.metastore.TableState;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.catalog.CatalogDatabase;
import org.apache.spark.sql.catalyst.catalog.CatalogFunction;
import org.apache.spark.sql.catalyst.catalog.CatalogStatistics;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * The default catalog: Spark's in-memory one decides each change and moves its files, and the
 * metastore has the outcome before the call returns. Spark's Hive catalog could not be used. It
 * opens for every query, refuses some types, names and properties, and loses letter case.
 */
final class DurableCatalog extends LoadingCatalog {
  private final Configuration hadoop;

  DurableCatalog(DerbyMetastore derby, SparkConf conf, Configuration hadoop) {
    super(derby, conf, hadoop);
    this.hadoop = hadoop;
  }

  @Override
  public synchronized void createDatabase(CatalogDatabase db, boolean ignoreIfExists) {
    if (databaseExists(db.name())) {
      super.createDatabase(db, ignoreIfExists);
    } else {
      change(() -> super.createDatabase(db, false), store -> store.add(getDatabase(db.name())));
    }
  }

  @Override
  public synchronized void alterDatabase(CatalogDatabase db) {
    change(() -> super.alterDatabase(db), store -> store.alter(db));
  }

  @Override
  public synchronized void dropDatabase(String db, boolean ignoreIfMissing, boolean cascade) {
    if (!databaseExists(db)) {
      super.dropDatabase(db, ignoreIfMissing, cascade);
      return;
    }
    // Spark must see all that the database holds.
    listFunctions(db, "*");
    List<TableState> tables =
        asJava(listTables(db)).stream()
            .map(table -> Objects.requireNonNull(state(db, table)))
            .toList();
    change(() -> super.dropDatabase(db, false, cascade), store -> store.drop(db, tables));
  }

  @Override
  public synchronized void createTable(CatalogTable table, boolean ignoreIfExists) {
    changeTable(table, () -> super.createTable(table, ignoreIfExists));
  }

  @Override
  public synchronized void dropTable(String db, String table, boolean ifExists, boolean purge) {
    if (tableExists(db, table)) {
      changeTable(db, table, () -> super.dropTable(db, table, ifExists, purge));
    } else {
      super.dropTable(db, table, ifExists, purge);
    }
  }

  @Override
  public synchronized void renameTable(String db, String from, String to) {
    TableState before = state(db, from);
    Moves moves = new Moves(hadoop);
    try {
      super.renameTable(db, from, to);
      TableState after = state(db, to);
      moves.add(Objects.requireNonNull(before).table().storage(), getTable(db, to).storage());
      metastore().change(before, after);
    } catch (Throwable e) {
      // Spark changes the name in memory even if it cannot move the folder.
      forgetAll();
      moves.undo(e);
      throw e;
    }
  }

  @Override
  public synchronized void alterTable(CatalogTable table) {
    changeTable(table, () -> super.alterTable(table));
  }

  @Override
  @SuppressWarnings("deprecation") // Other catalogs, such as Delta's, still call it.
  public synchronized void alterTableDataSchema(String db, String table, StructType schema) {
    changeTable(db, table, () -> super.alterTableDataSchema(db, table, schema));
  }

  @Override
  public synchronized void alterTableSchema(String db, String table, StructType schema) {
    changeTable(db, table, () -> super.alterTableSchema(db, table, schema));
  }

  @Override
  public synchronized void alterTableStats(
      String db, String table, Option<CatalogStatistics> statistics) {
    changeTable(db, table, () -> super.alterTableStats(db, table, statistics));
  }

  @Override
  public synchronized void createPartitions(
      String db, String table, Seq<CatalogTablePartition> partitions, boolean ignoreIfExists) {
    changeTable(db, table, () -> super.createPartitions(db, table, partitions, ignoreIfExists));
  }

  @Override
  public synchronized void dropPartitions(
      String db,
      String table,
      Seq<Map<String, String>> specs,
      boolean ifExists,
      boolean purge,
      boolean retainData) {
    changeTable(
        db, table, () -> super.dropPartitions(db, table, specs, ifExists, purge, retainData));
  }

  @Override
  public synchronized void renamePartitions(
      String db, String table, Seq<Map<String, String>> from, Seq<Map<String, String>> to) {
    List<CatalogTablePartition> before =
        asJava(from).stream().map(spec -> getPartition(db, table, spec)).toList();
    Moves moves = new Moves(hadoop);
    try {
      changeTable(
          db,
          table,
          () -> {
            super.renamePartitions(db, table, from, to);
            for (int index = 0; index < before.size(); index++) {
              moves.add(
                  before.get(index).storage(), getPartition(db, table, to.apply(index)).storage());
            }
          });
    } catch (Throwable e) {
      moves.undo(e);
      throw e;
    }
  }

  @Override
  public synchronized void alterPartitions(
      String db, String table, Seq<CatalogTablePartition> partitions) {
    changeTable(db, table, () -> super.alterPartitions(db, table, partitions));
  }

  @Override
  public synchronized void createFunction(String db, CatalogFunction function) {
    change(
        () -> super.createFunction(db, function),
        store -> store.changeFunction(db, null, function));
  }

  @Override
  public synchronized void dropFunction(String db, String name) {
    change(() -> super.dropFunction(db, name), store -> store.changeFunction(db, name, null));
  }

  @Override
  public synchronized void alterFunction(String db, CatalogFunction function) {
    change(
        () -> super.alterFunction(db, function),
        store -> store.changeFunction(db, function.identifier().funcName(), function));
  }

  @Override
  public synchronized void renameFunction(String db, String from, String to) {
    change(
        () -> super.renameFunction(db, from, to),
        store -> store.changeFunction(db, from, getFunction(db, to)));
  }

  private void changeTable(CatalogTable table, Runnable inMemory) {
    changeTable(table.database(), table.identifier().table(), inMemory);
  }

  private void changeTable(String db, String table, Runnable inMemory) {
    metastore();
    TableState before = state(db, table);
    try {
      inMemory.run();
    } finally {
      // A change of several partitions can fail halfway, with some folders already gone.
      TableState after = state(db, table);
      if (!Objects.equals(before, after)) {
        save(store -> store.change(before, after));
      }
    }
  }

  /** The metastore is opened first, so that no file moves if it cannot be. */
  private void change(Runnable inMemory, Consumer<Metastore> stored) {
    metastore();
    inMemory.run();
    save(stored);
  }

  private void save(Consumer<Metastore> change) {
    try {
      change.accept(metastore());
    } catch (Throwable e) {
      forgetAll();
      throw e;
    }
  }

  private @Nullable TableState state(String db, String table) {
    return tableExists(db, table)
        ? new TableState(getTable(db, table), asJava(listPartitions(db, table, Option.empty())))
        : null;
  }
}
