package dev.hearth.catalog;

import static dev.hearth.catalog.CachingCatalog.seq;
import static dev.hearth.catalog.metastore.StalePartitions.UNSURE;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.commit.Commit;
import dev.hearth.commit.Step;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.analysis.NoSuchPartitionsException;
import org.apache.spark.sql.catalyst.analysis.PartitionsAlreadyExistException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import scala.collection.immutable.Map;

/** Plans the commits that add, move, rename and drop partitions. */
final class PartitionChanges {
  private final HearthCatalog catalog;

  PartitionChanges(HearthCatalog catalog) {
    this.catalog = catalog;
  }

  void add(String db, String name, List<CatalogTablePartition> added, boolean ignoreIfExists) {
    commit(
        db,
        name,
        (commit, table) -> {
          commit.action(() -> catalog.addRecords(db, name, added, ignoreIfExists));
          for (CatalogTablePartition one : added) {
            commit.changes(catalog.defaultFolder(table, one.spec()));
          }
        });
  }

  /** A partition that an upgrade has marked as unsure loses the mark when its location is set. */
  void alter(String db, String name, List<CatalogTablePartition> changed) {
    commit(
        db,
        name,
        (commit, table) -> {
          List<CatalogTablePartition> settled = new ArrayList<>();
          for (CatalogTablePartition one : changed) {
            Path old = new Path(catalog.getPartition(db, name, one.spec()).location());
            Path folder = one.storage().locationUri().isEmpty() ? old : new Path(one.location());
            boolean sure =
                !folder.equals(old) || folder.equals(catalog.defaultFolder(table, one.spec()));
            settled.add(copy(one, one.spec(), folder, sure));
            if (!folder.equals(old)) {
              commit.removesRowsFrom(TableFolders.root(table));
            }
          }
          commit.action(() -> catalog.alterRecords(db, name, settled));
        });
  }

  void drop(
      String db,
      String name,
      List<Map<String, String>> specs,
      boolean ignoreIfMissing,
      boolean retainData) {
    commit(
        db,
        name,
        (commit, table) -> {
          Set<CatalogTablePartition> dropped = new LinkedHashSet<>();
          for (Map<String, String> spec : specs) {
            List<CatalogTablePartition> found = catalog.matching(db, name, spec);
            if (found.isEmpty() && !ignoreIfMissing) {
              throw SparkErrors.rethrow(
                  new NoSuchPartitionsException(db, name, seq(List.of(spec))));
            }
            dropped.addAll(found);
          }
          dropped.forEach(one -> commit.removesRowsFrom(catalog.defaultFolder(table, one.spec())));
          if (retainData || !TableFolders.isManaged(table)) {
            commit.action(() -> catalog.dropRecords(db, name, List.copyOf(dropped)));
            return;
          }
          commit.afterCommit(
              new Step.DropPartitions(
                  db, name, dropped.stream().map(one -> asJava(one.spec())).toList()));
          List<Path> folders =
              dropped.stream()
                  .filter(TableFolders::isSure)
                  .map(one -> new Path(one.location()))
                  .toList();
          folders.forEach(folder -> commit.afterCommit(Step.Delete.of(folder)));
          deleteEmptyParents(commit, table, folders);
        });
  }

  /** As in Hive, a managed table's partition moves to the default folder of its new values. */
  void rename(String db, String name, Map<String, String> from, Map<String, String> to) {
    commit(
        db,
        name,
        (commit, table) -> {
          if (!catalog.matching(db, name, to).isEmpty()) {
            throw SparkErrors.rethrow(new PartitionsAlreadyExistException(db, name, to));
          }
          CatalogTablePartition old =
              catalog
                  .getPartitionOption(db, name, from)
                  .getOrElse(() -> catalog.getPartition(db, name, from));
          Path source = new Path(old.location());
          Path folder = TableFolders.isManaged(table) ? catalog.defaultFolder(table, to) : source;
          if (!folder.equals(source)) {
            move(commit, table, source, folder);
          }
          List<CatalogTablePartition> renamed = List.of(copy(old, to, folder, false));
          commit.action(
              () -> {
                catalog.addRecords(db, name, renamed, false);
                catalog.alterRecords(db, name, renamed); // Adding keeps no statistics.
              },
              new Step.DropPartitions(db, name, List.of(asJava(to))));
          commit.afterCommit(new Step.DropPartitions(db, name, List.of(asJava(from))));
          commit.removesRowsFrom(TableFolders.root(table));
        });
  }

  private static void move(Commit commit, CatalogTable table, Path from, Path to)
      throws IOException {
    if (commit.folders().exists(to)) {
      throw SparkErrors.rethrow(QueryExecutionErrors.locationAlreadyExists(table.identifier(), to));
    }
    if (commit.folders().exists(from)) {
      commit.move(from, to);
      deleteEmptyParents(commit, table, List.of(from));
    }
  }

  /** The innermost first. */
  private static void deleteEmptyParents(Commit commit, CatalogTable table, List<Path> folders) {
    String inside = TableFolders.root(table) + "/";
    List<Path> parents =
        folders.stream()
            .map(Path::getParent)
            .filter(parent -> parent != null && parent.toString().startsWith(inside))
            .distinct()
            .toList();
    if (!parents.isEmpty()) {
      parents.forEach(parent -> commit.afterCommit(new Step.DeleteIfEmpty(parent.toString())));
      deleteEmptyParents(commit, table, parents);
    }
  }

  private static CatalogTablePartition copy(
      CatalogTablePartition partition, Map<String, String> spec, Path folder, boolean sure) {
    Map<String, String> parameters = partition.parameters();
    return partition.copy(
        spec,
        TableCopy.at(partition.storage(), folder.toUri()),
        sure ? (Map<String, String>) parameters.removed(UNSURE) : parameters,
        partition.createTime(),
        partition.lastAccessTime(),
        partition.stats());
  }

  private void commit(String db, String name, IOBiConsumer<Commit, CatalogTable> plan) {
    catalog.commit(
        TableFolders.places(catalog.getTable(db, name), List.of()),
        commit -> plan.accept(commit, catalog.getTable(db, name)));
  }
}
