package dev.hearth.catalog;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.commit.Commit;
import dev.hearth.commit.DurableFiles;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.Step;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import scala.Option;

/** Plans the commits that create, drop and rename tables, and drop databases. */
final class TableChanges {
  private final HearthCatalog catalog;

  TableChanges(HearthCatalog catalog) {
    this.catalog = catalog;
  }

  void create(CatalogTable table, Runnable inHive) {
    String name = table.identifier().table();
    catalog.commit(
        places(table.database(), name),
        commit -> {
          if (table.tableType().equals(CatalogTableType.MANAGED())
              && table.storage().locationUri().isEmpty()) {
            // Hive makes this folder, and after a crash it would block a rename to that name.
            commit.createFolder(defaultFolder(table.database(), name));
          }
          commit.action(inHive::run);
        });
  }

  void drop(String db, String table, boolean ignoreIfMissing) {
    catalog.commit(
        places(db, table),
        commit -> {
          if (!ignoreIfMissing || catalog.tableExists(db, table)) {
            commit.afterCommit(new Step.DropTable(db, table));
            catalog.ownedFolders(catalog.getTable(db, table)).forEach(one -> delete(commit, one));
          }
        });
  }

  void dropDatabase(String db, boolean ignoreIfMissing, boolean cascade) {
    if (ignoreIfMissing && !catalog.databaseExists(db)) {
      return;
    }
    Path folder = new Path(catalog.getDatabase(db).locationUri());
    List<String> places = new ArrayList<>(List.of(LockNames.ofDatabase(db), LockNames.of(folder)));
    asJava(catalog.listTables(db)).forEach(table -> places.addAll(places(db, table)));
    catalog.commit(
        places,
        commit -> {
          List<String> tables = asJava(catalog.listTables(db));
          if (!cascade && !(tables.isEmpty() && catalog.listFunctions(db, "*").isEmpty())) {
            throw SparkErrors.rethrow(QueryCompilationErrors.cannotDropNonemptyDatabaseError(db));
          }
          commit.afterCommit(new Step.DropDatabase(db));
          for (String table : tables) {
            catalog.ownedFolders(catalog.getTable(db, table)).forEach(one -> delete(commit, one));
          }
          if (!holdsAnotherDatabase(db, folder)) {
            delete(commit, folder);
          }
        });
  }

  void rename(String db, String from, String to) {
    HearthCatalog.requireValidName(to);
    catalog.commit(
        places(db, from, to),
        commit -> {
          if (catalog.tableExists(db, to)) {
            throw SparkErrors.rethrow(new TableAlreadyExistsException(db, to));
          }
          CatalogTable table = catalog.getTable(db, from);
          Path folder = defaultFolder(db, to);
          boolean moves = movesWithItsName(table);
          if (moves) {
            requireFree(commit, db, to);
            if (commit.folders().exists(TableFolders.root(table))) {
              commit.move(TableFolders.root(table), folder);
            }
            commit.removesRowsFrom(TableFolders.root(table));
            commit.removesRowsFrom(folder);
          }
          commit.afterCommit(new Step.RenameTable(db, from, to, moves ? folder.toString() : null));
        });
  }

  void replace(String db, String draft, String table) {
    catalog.commit(
        places(db, draft, table),
        commit -> {
          CatalogTable replacement = catalog.getTable(db, draft);
          List<Path> old =
              catalog.tableExists(db, table)
                  ? catalog.ownedFolders(catalog.getTable(db, table))
                  : List.of();
          Path folder = defaultFolder(db, table);
          boolean moves = movesWithItsName(replacement);
          // The old folder steps aside, and is deleted only after the commit.
          Path aside = new Path(folder.getParent(), DurableFiles.HIDDEN + UUID.randomUUID());
          if (moves && old.contains(folder) && commit.folders().exists(folder)) {
            commit.move(folder, aside);
          } else if (moves) {
            requireFree(commit, db, table);
          }
          if (moves) {
            commit.afterCommit(
                new Step.Move(TableFolders.root(replacement).toString(), folder.toString()));
            commit.afterCommit(Step.Delete.of(aside));
            commit.removesRowsFrom(folder);
          }
          commit.afterCommit(
              new Step.RenameTable(db, draft, table, moves ? folder.toString() : null));
          List<Path> kept = moves ? List.of(folder) : TableFolders.of(replacement, List.of());
          for (Path one : old) {
            if (kept.stream()
                .noneMatch(used -> LockNames.overlap(LockNames.of(used), LockNames.of(one)))) {
              delete(commit, one);
            }
          }
        });
  }

  private static void delete(Commit commit, Path folder) {
    commit.removesRowsFrom(folder);
    commit.afterCommit(Step.Delete.of(folder));
  }

  /** A table that a user has put elsewhere stays there. */
  private boolean movesWithItsName(CatalogTable table) {
    return TableFolders.isManaged(table)
        && TableFolders.root(table)
            .equals(defaultFolder(table.database(), table.identifier().table()));
  }

  private void requireFree(Commit commit, String db, String table) throws IOException {
    Path folder = defaultFolder(db, table);
    if (commit.folders().exists(folder)) {
      TableIdentifier name = new TableIdentifier(table, Option.apply(db));
      throw SparkErrors.rethrow(QueryExecutionErrors.locationAlreadyExists(name, folder));
    }
  }

  private boolean holdsAnotherDatabase(String db, Path folder) {
    return asJava(catalog.listDatabases()).stream()
        .filter(other -> !other.equalsIgnoreCase(db))
        .map(other -> LockNames.of(new Path(catalog.getDatabase(other).locationUri())))
        .anyMatch(other -> LockNames.contains(LockNames.of(folder), other));
  }

  private Path defaultFolder(String db, String table) {
    return new Path(
        new Path(catalog.getDatabase(db).locationUri()), table.toLowerCase(Locale.ROOT));
  }

  /** Each name, with the folders that its table has or would get. */
  private List<String> places(String db, String... tables) {
    List<String> places = new ArrayList<>();
    for (String table : tables) {
      places.add(LockNames.ofTable(db, table));
      if (catalog.databaseExists(db) && HearthCatalog.TABLE_NAME.matcher(table).matches()) {
        places.add(LockNames.of(defaultFolder(db, table)));
      }
      try {
        places.addAll(TableFolders.places(catalog.getTable(db, table), List.of()));
      } catch (Exception e) {
        if (!(e instanceof NoSuchTableException)) {
          throw e;
        }
      }
    }
    return places;
  }
}
