package dev.hearth.catalog;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.catalog.metastore.DerbyMetastore;
import dev.hearth.catalog.metastore.MetastoreEdits;
import dev.hearth.commit.CatalogEdits;
import dev.hearth.commit.Commit;
import dev.hearth.commit.Commits;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.TableErrors;
import dev.hearth.rights.Holdings;
import dev.hearth.rights.Securable;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.function.IOConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.catalog.CatalogDatabase;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * The default catalog: Spark's Hive catalog on the embedded metastore. Each change locks its table
 * against writes, and one that also moves or deletes files is a {@link Commit}, which {@link
 * TableChanges} and {@link PartitionChanges} plan.
 */
public final class HearthCatalog extends PartitionCatalog implements CatalogEdits {
  /** The longest name that a folder can have. The metastore's own limit is 256 characters. */
  private static final int MAX_NAME = 255;

  private final Commits commits;
  private final Holdings holdings;
  private final TableChanges tableChanges = new TableChanges(this);
  private final PartitionChanges partitionChanges = new PartitionChanges(this);

  HearthCatalog(
      DerbyMetastore metastore,
      Commits commits,
      Holdings holdings,
      SparkConf conf,
      Configuration hadoop,
      ClassLoader loader) {
    super(metastore, conf, hadoop, loader);
    this.commits = commits;
    this.holdings = holdings;
  }

  /** A hidden name for a table that is about to replace another. */
  public static String draftName() {
    return Securable.DRAFT + UUID.randomUUID().toString().replace("-", "");
  }

  /** For a name that reaches the metastore only after its change is committed. */
  public static void requireValidName(String table) {
    if (!TABLE_NAME.matcher(table).matches() || table.length() > MAX_NAME) {
      throw SparkErrors.rethrow(QueryCompilationErrors.invalidNameForTableOrDatabaseError(table));
    }
  }

  /** What a drop of the table would delete. */
  public List<Path> ownedFolders(CatalogTable table) {
    return TableFolders.isManaged(table)
        ? TableFolders.of(table, all(table.database(), table.identifier().table()))
        : List.of();
  }

  /** Like {@link #renameTable}, but in the same commit it drops the table that has the name. */
  public void replaceTable(String db, String draft, String table) {
    tableChanges.replace(db, draft, table);
  }

  /** With the owner that it has now. */
  @Override
  public CatalogTable getTable(String db, String table) {
    CatalogTable stored = super.getTable(db, table);
    String owner = holdings.of(Securable.ofTable(db, table)).owner().name();
    return owner.isEmpty() || owner.equals(stored.owner())
        ? stored
        : new TableCopy(stored).owner(owner).build();
  }

  @Override
  public CatalogDatabase getDatabase(String db) {
    CatalogDatabase stored = super.getDatabase(db);
    String owner = holdings.of(Securable.ofDatabase(db)).owner().name();
    return owner.isEmpty()
        ? stored
        : stored.copy(
            stored.name(),
            stored.description(),
            stored.locationUri(),
            stored.properties().updated(SupportsNamespaces.PROP_OWNER, owner));
  }

  @Override
  public void dropDatabase(String db, boolean ignoreIfMissing, boolean cascade) {
    tableChanges.dropDatabase(db, ignoreIfMissing, cascade);
  }

  @Override
  public void createTable(CatalogTable table, boolean ignoreIfExists) {
    tableChanges.create(table, () -> metastore.run(() -> super.createTable(table, ignoreIfExists)));
  }

  @Override
  public void dropTable(String db, String table, boolean ignoreIfMissing, boolean purge) {
    tableChanges.drop(db, table, ignoreIfMissing);
  }

  @Override
  public void renameTable(String db, String from, String to) {
    tableChanges.rename(db, from, to);
  }

  /**
   * Spark reads a definition, changes it and stores all of it, with its format and its folder. An
   * overwrite of a Delta table stores a new one, which names the writer as the owner.
   */
  @Override
  public void alterTable(CatalogTable table) {
    String name = table.identifier().table();
    alter(
        table.database(),
        name,
        () -> {
          CatalogTable stored = getTable(table.database(), name);
          if (table.createTime() < stored.createTime()) {
            throw TableErrors.changed(table.identifier(), "it was replaced, and is not altered.");
          }
          super.alterTable(new TableCopy(table).owner(stored.owner()).build());
        });
  }

  @Override
  @SuppressWarnings("deprecation") // Other catalogs, such as Delta's, still call it.
  public void alterTableDataSchema(String db, String table, StructType schema) {
    alter(db, table, () -> super.alterTableDataSchema(db, table, schema));
  }

  @Override
  public void alterTableSchema(String db, String table, StructType schema) {
    alter(db, table, () -> super.alterTableSchema(db, table, schema));
  }

  @Override
  public void createPartitions(
      String db, String table, Seq<CatalogTablePartition> partitions, boolean ignoreIfExists) {
    partitionChanges.add(db, table, asJava(partitions), ignoreIfExists);
  }

  @Override
  public void alterPartitions(String db, String table, Seq<CatalogTablePartition> partitions) {
    partitionChanges.alter(db, table, asJava(partitions));
  }

  @Override
  public void dropPartitions(
      String db,
      String table,
      Seq<Map<String, String>> specs,
      boolean ignoreIfMissing,
      boolean purge,
      boolean retainData) {
    partitionChanges.drop(db, table, asJava(specs), ignoreIfMissing, retainData);
  }

  @Override
  public void renamePartitions(
      String db, String table, Seq<Map<String, String>> from, Seq<Map<String, String>> to) {
    for (int index = 0; index < from.size(); index++) {
      partitionChanges.rename(db, table, from.apply(index), to.apply(index));
    }
  }

  // Only tables in Hive's own formats are loaded, and Hive moves their files itself.

  @Override
  public void loadPartition(
      String db,
      String table,
      String path,
      Map<String, String> spec,
      boolean overwrite,
      boolean inherit,
      boolean local) {
    changingWhole(
        db, table, () -> super.loadPartition(db, table, path, spec, overwrite, inherit, local));
  }

  @Override
  public void loadDynamicPartitions(
      String db, String table, String path, Map<String, String> spec, boolean replace, int count) {
    changingWhole(
        db, table, () -> super.loadDynamicPartitions(db, table, path, spec, replace, count));
  }

  @Override
  public void loadTable(String db, String table, String path, boolean overwrite, boolean local) {
    changing(db, table, () -> super.loadTable(db, table, path, overwrite, local));
  }

  @Override
  public void forgetTable(String db, String table) {
    changingWhole(
        db, table, () -> metastore.edit(store -> MetastoreEdits.dropTable(store, db, table)));
  }

  @Override
  public void forgetDatabase(String db) {
    if (databaseExists(db)) {
      changingDatabase(() -> metastore.edit(store -> MetastoreEdits.dropDatabase(store, db)));
    }
  }

  @Override
  public void relabelTable(String db, String from, String to, @Nullable String folder) {
    Runnable relabel =
        () -> metastore.edit(store -> MetastoreEdits.relabel(store, db, from, to, folder));
    changingWhole(db, from, () -> changingWhole(db, to, relabel));
  }

  /** Locks the places, plans the change and makes it. */
  void commit(List<String> places, IOConsumer<Commit> plan) {
    try (Commit commit = commits.begin(places, commits.folders())) {
      plan.accept(commit);
      commit.apply();
    } catch (IOException e) {
      throw SparkErrors.rethrow(e);
    }
  }

  private void alter(String db, String table, Runnable change) {
    commit(
        List.of(LockNames.ofTable(db, table)),
        commit -> commit.action(() -> changing(db, table, change)));
  }
}
