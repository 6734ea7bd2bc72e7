package dev.hearth.catalog;

import static dev.hearth.catalog.metastore.StalePartitions.UNSURE;

import dev.hearth.commit.LockNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;

/** Where a table's files are, and which {@link LockNames} a change to it must lock. */
public final class TableFolders {
  private TableFolders() {}

  /** Whether its files go with it when it is dropped. */
  public static boolean isManaged(CatalogTable table) {
    return table.tableType().equals(CatalogTableType.MANAGED())
        && table.storage().locationUri().isDefined();
  }

  public static Path root(CatalogTable table) {
    return new Path(table.location());
  }

  /** Whether a partition's folder is surely its own. See {@code StalePartitions}. */
  static boolean isSure(CatalogTablePartition partition) {
    return !partition.parameters().contains(UNSURE);
  }

  /** The table's own folder, if it has one, and those of these partitions that lie elsewhere. */
  public static List<Path> of(CatalogTable table, Collection<CatalogTablePartition> partitions) {
    List<Path> folders = new ArrayList<>();
    if (table.storage().locationUri().isDefined()) {
      String root = root(table).toString();
      folders.add(root(table));
      partitions.stream()
          .filter(TableFolders::isSure)
          .map(one -> new Path(one.location()))
          .filter(folder -> !LockNames.contains(root, folder.toString()))
          .forEach(folders::add);
    }
    return folders;
  }

  /** The table's name, and {@link #of its folders}. */
  public static List<String> places(
      CatalogTable table, Collection<CatalogTablePartition> partitions) {
    List<String> places = new ArrayList<>();
    places.add(LockNames.ofTable(table.database(), table.identifier().table()));
    of(table, partitions).forEach(folder -> places.add(LockNames.of(folder)));
    return places;
  }
}
