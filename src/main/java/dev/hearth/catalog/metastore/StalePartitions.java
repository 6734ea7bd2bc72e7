package dev.hearth.catalog.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.commit.DurableFiles;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.RawStore;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * In version 1 of the metastore, renaming a table moved its folder, but could leave its partitions
 * pointing into the folder of the old name. Each rename also percent-encoded their locations once
 * more. A partition is pointed back at its files where that is certain, and marked otherwise.
 */
public final class StalePartitions {
  /** A parameter that marks a partition whose location may be another table's. */
  public static final String UNSURE = "hearth.locationUnsure";

  /** Follows a stored value that ends in a space, which Derby would take for one without it. */
  public static final String END_OF_VALUE = "\uE000";

  private static final Logger LOG = LoggerFactory.getLogger(StalePartitions.class);
  private static final Pattern NO_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

  private final DurableFiles folders;
  private final Set<Path> tableFolders = new HashSet<>();

  private StalePartitions(DurableFiles folders) {
    this.folders = folders;
  }

  static void mend(RawStore store, DurableFiles folders) throws TException {
    StalePartitions stale = new StalePartitions(folders);
    List<Table> renamable = new ArrayList<>();
    for (String database : store.getAllDatabases()) {
      for (String name : store.getAllTables(database)) {
        Table table = store.getTable(database, name);
        if (MetastoreEdits.folderOf(table) != null) {
          stale.tableFolders.add(new Path(MetastoreEdits.folderOf(table)));
        }
        if (table.getTableType().equals("MANAGED_TABLE")
            && table.getPartitionKeysSize() > 0
            && table.getParameters().containsKey(RecordStore.VERSION)) {
          renamable.add(table);
        }
      }
    }
    for (Table table : renamable) {
      for (Partition one : store.getPartitions(table.getDbName(), table.getTableName(), -1)) {
        if (stale.mend(table, one)) {
          store.alterPartition(table.getDbName(), table.getTableName(), one.getValues(), one);
        }
      }
    }
  }

  /** Whether it has changed the partition. */
  private boolean mend(Table table, Partition partition) {
    Path root = new Path(MetastoreEdits.folderOf(table));
    String fragment = "/" + fragment(table, partition);
    Path own = new Path(root + fragment);
    Path stored = new Path(partition.getSd().getLocation());
    if (stored.equals(own)) {
      return false;
    }
    List<String> decodings = decodings(stored.toString());
    Path formerRoot =
        decodings.stream()
            .filter(one -> one.endsWith(fragment))
            .map(one -> new Path(one.substring(0, one.length() - fragment.length())))
            .filter(one -> root.getParent().equals(one.getParent()))
            .findFirst()
            .orElse(null);
    try {
      if (!folders.exists(stored)) {
        for (String meant : formerRoot == null ? decodings : List.of(own.toString())) {
          if (formerRoot != null || folders.exists(new Path(meant))) {
            partition.getSd().setLocation(meant);
            return true;
          }
        }
      }
      // A user may have put a partition there on purpose, or written to it since the rename.
      if (formerRoot == null || (!folders.exists(own) && !tableFolders.contains(formerRoot))) {
        return false;
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("The folder of a partition of {} cannot be checked", table.getTableName(), e);
      if (formerRoot == null) {
        return false;
      }
    }
    partition.putToParameters(UNSURE, "true");
    return true;
  }

  private static String fragment(Table table, Partition partition) {
    StringJoiner fragment = new StringJoiner("/");
    for (int index = 0; index < partition.getValuesSize(); index++) {
      String value = partition.getValues().get(index);
      fragment.add(
          ExternalCatalogUtils.getPartitionPathString(
              table.getParameters().get("spark.sql.sources.schema.partCol." + index),
              value.endsWith(END_OF_VALUE) ? value.substring(0, value.length() - 1) : value));
    }
    return fragment.toString();
  }

  /** The location, and what it gives when it is percent-decoded again and again. */
  private static List<String> decodings(String location) {
    List<String> all = new ArrayList<>(List.of(location));
    for (String last = location; last.contains("%") && !NO_ESCAPE.matcher(last).find(); ) {
      last = URLDecoder.decode(last.replace("+", "%2B"), UTF_8);
      all.add(last);
    }
    return all;
  }
}
