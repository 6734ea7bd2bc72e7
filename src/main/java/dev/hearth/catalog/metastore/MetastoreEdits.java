package dev.hearth.catalog.metastore;

import com.google.common.collect.Lists;
import dev.hearth.commit.LockNames;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.function.FailableConsumer;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.RawStore;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * Drops and renames records, and touches no file. Hive's own calls for that also delete and move
 * folders, in a way that a crash leaves half done.
 */
public final class MetastoreEdits {
  /** Each name becomes a term of one SQL condition. */
  private static final int DROPS_AT_ONCE = 100;

  private MetastoreEdits() {}

  static void inTransaction(RawStore store, FailableConsumer<RawStore, Exception> work) {
    store.openTransaction();
    boolean committed = false;
    try {
      work.accept(store);
      committed = store.commitTransaction();
      if (!committed) {
        throw new MetaException("The metastore has rolled the change back");
      }
    } catch (Exception e) {
      throw SparkErrors.rethrow(e);
    } finally {
      if (!committed) {
        store.rollbackTransaction();
      }
    }
  }

  public static void dropPartitions(
      RawStore store, String database, String table, List<String> names) throws TException {
    for (List<String> batch : Lists.partition(names, DROPS_AT_ONCE)) {
      store.dropPartitions(database, table, batch);
    }
  }

  public static void dropTable(RawStore store, String database, String table) throws TException {
    dropPartitions(store, database, table, store.listPartitionNames(database, table, (short) -1));
    store.dropTable(database, table);
  }

  public static void dropDatabase(RawStore store, String database) throws TException {
    for (String table : store.getAllTables(database)) {
      dropTable(store, database, table);
    }
    for (String function : store.getFunctions(database, "*")) {
      store.dropFunction(database, function);
    }
    store.dropDatabase(database);
  }

  /** See {@link dev.hearth.commit.CatalogEdits#relabelTable}. */
  public static void relabel(
      RawStore store, String database, String from, String to, @Nullable String folder)
      throws TException {
    Table table = store.getTable(database, from);
    if (table == null) {
      return;
    }
    if (store.getTable(database, to) != null) {
      dropTable(store, database, to);
    }
    if (folder != null) {
      relocatePartitions(store, table, folder);
      table.getSd().getSerdeInfo().getParameters().replace(RecordStore.PATH, folder);
    }
    if (table.getTableType().equals("MANAGED_TABLE")) {
      // Hive derives this from the name, and Spark's own Hive catalog deletes it on a drop.
      table.getSd().setLocation(folder == null ? folderOf(table) : folder);
    }
    table.setTableName(to);
    store.alterTable(database, from, table);
  }

  static String folderOf(Table table) {
    Map<String, String> options = table.getSd().getSerdeInfo().getParameters();
    boolean dataSource = table.getParameters().containsKey("spark.sql.sources.provider");
    String hives = table.getSd().getLocation();
    return dataSource ? options.getOrDefault(RecordStore.PATH, hives) : hives;
  }

  private static void relocatePartitions(RawStore store, Table table, String folder)
      throws TException {
    String old = new Path(folderOf(table)).toString();
    for (Partition partition : store.getPartitions(table.getDbName(), table.getTableName(), -1)) {
      String location = new Path(partition.getSd().getLocation()).toString();
      if (LockNames.contains(old, location)) {
        partition.getSd().setLocation(folder + location.substring(old.length()));
        store.alterPartition(
            table.getDbName(), table.getTableName(), partition.getValues(), partition);
      }
    }
  }
}
