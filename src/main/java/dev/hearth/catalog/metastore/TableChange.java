package dev.hearth.catalog.metastore;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.ObjectStore;
import org.apache.hadoop.hive.metastore.Warehouse;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** Writes only what differs between two states of a table. Null stands for no table. */
final class TableChange {
  /** Each name becomes a term of one SQL condition. */
  private static final int DROPS_AT_ONCE = 100;

  private TableChange() {}

  static void apply(ObjectStore store, @Nullable TableState before, @Nullable TableState after)
      throws TException {
    Map<List<String>, CatalogTablePartition> old = byValues(before);
    Map<List<String>, CatalogTablePartition> now = byValues(after);
    if (before != null) {
      CatalogTable table = before.table();
      drop(store, table, old.keySet().stream().filter(key -> !now.containsKey(key)).toList());
      if (after == null) {
        store.dropTable(database(table), name(table));
      } else if (!after.table().equals(table)) {
        store.alterTable(database(table), name(table), StoredTables.write(after.table()));
      }
    } else if (after != null) {
      store.createTable(StoredTables.write(after.table()));
    }
    if (after == null) {
      return;
    }
    CatalogTable table = after.table();
    List<Partition> added = new ArrayList<>();
    for (var entry : now.entrySet()) {
      CatalogTablePartition known = old.get(entry.getKey());
      if (known == null) {
        added.add(StoredPartitions.write(table, entry.getValue()));
      } else if (!known.equals(entry.getValue())) {
        Partition changed = StoredPartitions.write(table, entry.getValue());
        store.alterPartition(database(table), name(table), entry.getKey(), changed);
      }
    }
    if (!added.isEmpty()) {
      store.addPartitions(database(table), name(table), added);
    }
  }

  private static void drop(ObjectStore store, CatalogTable table, List<List<String>> partitions)
      throws TException {
    for (List<List<String>> batch : Lists.partition(partitions, DROPS_AT_ONCE)) {
      List<FieldSchema> keys = StoredTables.partitionKeys(table);
      List<String> names = new ArrayList<>();
      for (List<String> values : batch) {
        names.add(Warehouse.makePartName(keys, values));
      }
      store.dropPartitions(database(table), name(table), names);
    }
  }

  private static Map<List<String>, CatalogTablePartition> byValues(@Nullable TableState state) {
    Map<List<String>, CatalogTablePartition> partitions = new HashMap<>();
    if (state != null) {
      state
          .partitions()
          .forEach(one -> partitions.put(StoredPartitions.values(state.table(), one), one));
    }
    return partitions;
  }

  private static String database(CatalogTable table) {
    return StoredNames.encode(table.database());
  }

  private static String name(CatalogTable table) {
    return StoredNames.encode(table.identifier().table());
  }
}
