package dev.hearth.access.checks;

import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Lending;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.access.guards.Reached;
import dev.hearth.rights.Securable;
import java.net.URI;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.catalog.CatalogDatabase;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogWithListener;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.Option;
import scala.collection.IterableOnce;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/**
 * Lies around whichever catalog the server has. Looking a table up opens its folders to a confined
 * user, as far as that user's rights on it go. So nobody may store a location that is out of reach.
 * What the catalog then does to files is the server's own work.
 */
public final class CheckingCatalog extends ExternalCatalogWithListener {
  private final ExternalCatalogWithListener sparks;
  private final Access access;

  public CheckingCatalog(ExternalCatalogWithListener sparks, Access access) {
    super(sparks);
    this.sparks = sparks;
    this.access = access;
  }

  @Override
  public ExternalCatalog unwrapped() {
    return sparks.unwrapped();
  }

  @Override
  public boolean tableExists(String db, String table) {
    boolean exists = sparks.tableExists(db, table);
    if (!exists) {
      user().ifPresent(user -> openNewFolder(user, db, table));
    }
    return exists;
  }

  @Override
  public CatalogTable getTable(String db, String table) {
    try {
      CatalogTable found = sparks.getTable(db, table);
      Securable name = Securable.ofTable(db, table);
      // A query looks a view's tables up again while it runs, when nothing tells of the view.
      if (Lending.isActive() || user().filter(user -> user.opened().isLent(name)).isEmpty()) {
        access.checkLookup(name);
      }
      user().ifPresent(user -> open(user, name, found.storage()));
      return found;
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      if (e instanceof NoSuchTableException) {
        user().ifPresent(user -> openNewFolder(user, db, table));
      }
      throw e;
    }
  }

  @Override
  public CatalogTablePartition getPartition(String db, String table, Map<String, String> spec) {
    return opened(db, table, Option.apply(sparks.getPartition(db, table, spec))).get();
  }

  @Override
  public Option<CatalogTablePartition> getPartitionOption(
      String db, String table, Map<String, String> spec) {
    return opened(db, table, sparks.getPartitionOption(db, table, spec));
  }

  @Override
  public Seq<CatalogTablePartition> listPartitions(
      String db, String table, Option<Map<String, String>> spec) {
    return opened(db, table, sparks.listPartitions(db, table, spec));
  }

  @Override
  public Seq<CatalogTablePartition> listPartitionsByFilter(
      String db, String table, Seq<Expression> filters, String timeZone) {
    return opened(db, table, sparks.listPartitionsByFilter(db, table, filters, timeZone));
  }

  @Override
  public void createDatabase(CatalogDatabase database, boolean ignoreIfExists) {
    String usual = TableReach.warehouse() + "/" + database.name() + ".db";
    if (!FileGuard.place(database.locationUri()).equals(usual)) {
      user().ifPresent(user -> user.path(CatalogUtils.URIToString(database.locationUri())));
    }
    FileGuard.asServer(() -> sparks.createDatabase(database, ignoreIfExists));
  }

  @Override
  public void alterDatabase(CatalogDatabase database) {
    user()
        .filter(
            user ->
                !sparks.getDatabase(database.name()).locationUri().equals(database.locationUri()))
        .ifPresent(user -> user.path(CatalogUtils.URIToString(database.locationUri())));
    sparks.alterDatabase(database);
  }

  @Override
  public void dropDatabase(String db, boolean ignoreIfMissing, boolean cascade) {
    FileGuard.asServer(() -> sparks.dropDatabase(db, ignoreIfMissing, cascade));
  }

  @Override
  public void createTable(CatalogTable table, boolean ignoreIfExists) {
    checkLocation(table.storage());
    FileGuard.asServer(() -> sparks.createTable(table, ignoreIfExists));
  }

  @Override
  public void alterTable(CatalogTable table) {
    checkLocation(table.storage());
    FileGuard.asServer(() -> sparks.alterTable(table));
  }

  @Override
  public void dropTable(String db, String table, boolean ignoreIfMissing, boolean purge) {
    FileGuard.asServer(() -> sparks.dropTable(db, table, ignoreIfMissing, purge));
  }

  @Override
  public void renameTable(String db, String from, String to) {
    FileGuard.asServer(() -> sparks.renameTable(db, from, to));
  }

  @Override
  public void createPartitions(
      String db, String table, Seq<CatalogTablePartition> partitions, boolean ignoreIfExists) {
    checkLocations(partitions);
    FileGuard.asServer(() -> sparks.createPartitions(db, table, partitions, ignoreIfExists));
  }

  @Override
  public void alterPartitions(String db, String table, Seq<CatalogTablePartition> partitions) {
    checkLocations(partitions);
    FileGuard.asServer(() -> sparks.alterPartitions(db, table, partitions));
  }

  private Optional<ConfinedUser> user() {
    return OptionConverters.toJava(SparkContext$.MODULE$.getActive())
        .map(context -> context.getLocalProperty(FileGuard.PROPERTY))
        .map(access::named);
  }

  private <T extends IterableOnce<CatalogTablePartition>> T opened(
      String db, String table, T partitions) {
    user()
        .ifPresent(
            user ->
                CollectionConverters.asJava(partitions.iterator())
                    .forEachRemaining(
                        partition ->
                            open(user, Securable.ofTable(db, table), partition.storage())));
    return partitions;
  }

  private static void open(ConfinedUser user, Securable table, CatalogStorageFormat storage) {
    OptionConverters.toJava(storage.locationUri())
        .map(FileGuard::place)
        .ifPresent(
            folder ->
                Stream.of(user, Lending.of(user).caller())
                    .forEach(one -> one.opened().open(folder, table)));
  }

  /** A new table's files are written before the catalog has it, unless others are in the way. */
  private void openNewFolder(ConfinedUser user, String db, String table) {
    if (table.matches("\\w+") && sparks.databaseExists(db)) {
      Path folder = new Path(new Path(sparks.getDatabase(db).locationUri()), table);
      FileGuard.asServer(
          () -> {
            FileSystem files =
                folder.getFileSystem(SparkContext$.MODULE$.getOrCreate().hadoopConfiguration());
            if (!files.exists(folder) || files.listStatus(folder).length == 0) {
              user.opened().open(FileGuard.place(folder.toUri()), Securable.ofTable(db, table));
            }
          });
    }
  }

  private void checkLocations(Seq<CatalogTablePartition> partitions) {
    CollectionConverters.asJava(partitions).forEach(one -> checkLocation(one.storage()));
  }

  private void checkLocation(CatalogStorageFormat storage) {
    Optional<ConfinedUser> user = user();
    if (user.isPresent() && storage.locationUri().isDefined()) {
      URI location = storage.locationUri().get();
      if (user.get()
          .reach(user.get().actor().admin(), FileGuard.place(location.normalize()))
          .filter(Reached::writes)
          .isEmpty()) {
        var unused = user.get().path(CatalogUtils.URIToString(location));
      }
    }
  }
}
