package dev.hearth.tables.write;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.catalog.HearthCatalog;
import dev.hearth.catalog.TableCopy;
import dev.hearth.catalog.TableFolders;
import dev.hearth.commit.Commit;
import dev.hearth.commit.DurableFiles;
import dev.hearth.commit.Step;
import dev.hearth.commit.TableErrors;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.tables.read.Definitions;
import dev.hearth.tables.staging.StagedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.internal.SQLConf;

/**
 * A table that appears with its rows, by CREATE TABLE AS or saveAsTable. One that replaces another
 * is created under a hidden name, and takes the real one after the commit.
 */
final class NewTable implements Destination {
  /** A note on the table of an insert, which says that it does not exist yet. */
  private static final String PLANNED = "hearth.planned";

  private final InsertIntoHadoopFsRelationCommand command;
  private final CatalogTable table;
  private final Path root;
  private final DurableFiles folders;
  private final SaveMode mode;
  private final ExistingFiles madeMeanwhile;

  NewTable(
      InsertIntoHadoopFsRelationCommand command,
      CatalogTable planned,
      Path root,
      DurableFiles folders) {
    this.command = command;
    this.table = new TableCopy(planned).note(PLANNED, null).location(root.toUri()).build();
    this.root = root;
    this.folders = folders;
    this.mode = command.mode();
    this.madeMeanwhile = new ExistingFiles(command, table, root, folders);
  }

  static CatalogTable planned(CatalogTable table) {
    return new TableCopy(table).note(PLANNED, "").build();
  }

  static boolean isPlanned(CatalogTable table) {
    return table.ignoredProperties().contains(PLANNED);
  }

  @Override
  public List<String> places(List<StagedFile> files) {
    List<String> places = new ArrayList<>(TableFolders.places(table, List.of()));
    Definitions.current(table).ifPresent(old -> places.addAll(TableFolders.places(old, List.of())));
    return places;
  }

  @Override
  public boolean wantsRows() throws IOException {
    Optional<CatalogTable> old = Definitions.current(table);
    if (old.isPresent() && mode != SaveMode.Overwrite) {
      if (mode == SaveMode.ErrorIfExists) {
        throw SparkErrors.rethrow(
            QueryCompilationErrors.tableAlreadyExistsError(table.identifier().unquotedString()));
      }
      return mode == SaveMode.Append && madeMeanwhile.wantsRows();
    }
    Definitions.catalog().getDatabase(table.database()); // It throws if that was dropped.
    boolean isOlds =
        old.filter(TableFolders::isManaged).map(TableFolders::root).equals(Optional.of(root));
    if (isOlds || folders.list(root).isEmpty()) {
      return true;
    }
    if (TableFolders.isManaged(table)) {
      throw SparkErrors.rethrow(
          QueryExecutionErrors.locationAlreadyExists(table.identifier(), root));
    }
    if (mode == SaveMode.Overwrite || SQLConf.get().allowNonEmptyLocationInCTAS()) {
      return true;
    }
    if (mode == SaveMode.ErrorIfExists) {
      throw SparkErrors.rethrow(
          QueryCompilationErrors.createTableAsSelectWithNonEmptyDirectoryError(root.toString()));
    }
    throw TableErrors.wouldLoseRows(
        ("The table %s does not exist, and creating it would replace the files in %s. To keep"
                + " them, first run CREATE TABLE with that LOCATION and no query.")
            .formatted(table.identifier(), root));
  }

  @Override
  public void plan(Commit commit, Publication publication) throws IOException {
    CatalogTable old = Definitions.current(table).orElse(null);
    if (old != null && mode == SaveMode.Append) {
      madeMeanwhile.plan(commit, publication);
      return;
    }
    Set<String> partitions = new TreeSet<>(publication.partitions());
    if (command.dynamicPartitionOverwrite() && !TableFolders.isManaged(table)) {
      partitions.forEach(name -> publication.replace(new Path(root, name)));
      findPartitions("", asJava(table.partitionColumnNames()), partitions);
    } else {
      publication.replace(root);
    }
    String db = table.database();
    String name = table.identifier().table();
    TableCopy created = new TableCopy(table);
    if (old != null) {
      created.owner(old.owner());
      HearthCatalog own = TableCreation.ownCatalog();
      if (own == null) {
        // Another catalog cannot swap two tables, so there a crash just now loses the old one.
        commit.action(() -> Definitions.catalog().dropTable(db, name, true, false));
      } else {
        own.ownedFolders(old).forEach(publication::drop);
        String draft = HearthCatalog.draftName();
        created.named(draft);
        commit.afterCommit(new Step.RenameTable(db, draft, name, null));
        if (TableFolders.isManaged(table)) {
          // Hive makes an empty folder of that name.
          Step tidy = new Step.DeleteIfEmpty(new Path(root.getParent(), draft).toString());
          commit.action(() -> {}, tidy);
          commit.afterCommit(tidy);
        }
      }
    }
    publication.publish(partition -> Publication.folder(root, partition));
    CatalogTable definition = created.build();
    commit.action(
        () -> Definitions.catalog().createTable(definition, false),
        new Step.DropTable(db, definition.identifier().table()));
    if (table.tracksPartitionsInCatalog()) {
      ExistingFiles.addPartitions(commit, definition, root, partitions);
    }
  }

  /** Those that are in the folder already, and that a dynamic overwrite leaves there. */
  private void findPartitions(String prefix, List<String> columns, Set<String> found)
      throws IOException {
    if (columns.isEmpty()) {
      found.add(prefix);
      return;
    }
    String start = ExternalCatalogUtils.escapePathName(columns.get(0)) + "=";
    for (FileStatus child : folders.list(Publication.folder(root, prefix))) {
      String name = child.getPath().getName();
      if (child.isDirectory() && name.startsWith(start)) {
        findPartitions(
            prefix.isEmpty() ? name : prefix + "/" + name,
            columns.subList(1, columns.size()),
            found);
      }
    }
  }
}
