package dev.hearth.tables.write;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.catalog.TableFolders;
import dev.hearth.commit.Commit;
import dev.hearth.commit.Step;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.tables.read.Definitions;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.command.TruncateTableCommand;
import org.apache.spark.sql.util.PartitioningUtils;
import scala.Option;
import scala.collection.immutable.Map;

/** TRUNCATE TABLE as one commit. The folders and the partitions stay. */
final class Truncation {
  private Truncation() {}

  /** False for what Spark refuses, each with its own error. */
  static boolean run(Writes writes, SparkSession session, TruncateTableCommand command)
      throws IOException {
    TableIdentifier name = session.sessionState().catalog().qualifyIdentifier(command.tableName());
    CatalogTable planned = Definitions.catalog().getTable(name.database().get(), name.table());
    if (!TableFolders.isManaged(planned)
        || (command.partitionSpec().isDefined() && !listsPartitions(planned))) {
      return false;
    }
    Option<Map<String, String>> spec =
        command
            .partitionSpec()
            .map(
                given ->
                    PartitioningUtils.normalizePartitionSpec(
                        given,
                        planned.partitionSchema(),
                        planned.identifier().quotedString(),
                        session.sessionState().conf().resolver()));
    if (spec.isDefined()) {
      ExistingFiles.requireNoEmptyValue(spec.get());
    }
    try (Commit commit =
        writes.commits.begin(TableFolders.places(planned, List.of()), writes.commits.folders())) {
      CatalogTable table = Definitions.require(planned);
      commit.removesRowsFrom(TableFolders.root(table));
      for (Path folder : folders(table, spec)) {
        commit.removesRowsFrom(folder);
        for (FileStatus child : commit.folders().list(folder)) {
          commit.afterCommit(Step.Delete.of(child.getPath()));
        }
      }
      commit.apply();
    }
    writes.afterCommit(session, TableFolders.root(planned), planned, Option.empty());
    return true;
  }

  private static List<Path> folders(CatalogTable table, Option<Map<String, String>> spec) {
    if (!listsPartitions(table)) {
      return List.of(TableFolders.root(table));
    }
    String name = table.identifier().table();
    List<Path> folders =
        asJava(Definitions.catalog().listPartitions(table.database(), name, spec)).stream()
            .map(partition -> new Path(partition.location()))
            .toList();
    if (folders.isEmpty()
        && spec.isDefined()
        && spec.get().size() == table.partitionColumnNames().size()) {
      throw SparkErrors.rethrow(
          QueryCompilationErrors.noSuchPartitionError(table.database(), name, spec.get()));
    }
    return folders;
  }

  private static boolean listsPartitions(CatalogTable table) {
    return table.tracksPartitionsInCatalog() && !table.partitionColumnNames().isEmpty();
  }
}
