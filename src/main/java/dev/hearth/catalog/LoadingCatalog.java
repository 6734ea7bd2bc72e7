package dev.hearth.catalog;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import dev.hearth.catalog.metastore.DerbyMetastore;
import dev.hearth.catalog.metastore.Metastore;
import dev.hearth.catalog.metastore.TableState;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.CatalogHooks;
import java.net.URI;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.catalog.CatalogDatabase;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.InMemoryCatalog;
import org.apache.spark.sql.internal.StaticSQLConf;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;

/**
 * Spark's in-memory catalog, which reads each record from the metastore when it is first asked for.
 * Spark's methods begin by asking whether their database, table or function exists, so most need no
 * override. The metastore stays closed for what a query without a table asks.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // Such a query waits for no lock either.
abstract class LoadingCatalog extends InMemoryCatalog {
  private static final String DEFAULT = "default";

  /** Spark gives no table another name, but asks for parquet.`/a/path` as one. */
  private static final Pattern TABLE_NAME = Pattern.compile("\\w+");

  private final DerbyMetastore derby;
  private final String globalTemporary;
  private final CatalogDatabase defaultDatabase;
  private final Map<String, Set<String>> unreadTables = new HashMap<>();
  private final Set<String> withFunctionsRead = new HashSet<>();
  private @Nullable Metastore metastore;
  private boolean databasesRead;

  LoadingCatalog(DerbyMetastore derby, SparkConf conf, Configuration hadoop) {
    super(conf, hadoop);
    this.derby = derby;
    this.globalTemporary = conf.get(StaticSQLConf.GLOBAL_TEMP_DATABASE());
    URI warehouse = CatalogUtils.stringToURI(conf.get(StaticSQLConf.WAREHOUSE_PATH()));
    super.createDatabase(
        new CatalogDatabase(DEFAULT, "default database", warehouse, Map$.MODULE$.empty()), false);
    this.defaultDatabase = super.getDatabase(DEFAULT);
  }

  @Override
  public boolean databaseExists(String db) {
    if (db.equals(DEFAULT) || db.equals(globalTemporary)) {
      return db.equals(DEFAULT);
    }
    synchronized (this) {
      readDatabases();
      return super.databaseExists(db);
    }
  }

  @Override
  public synchronized CatalogDatabase getDatabase(String db) {
    readDatabases();
    return super.getDatabase(db);
  }

  @Override
  public synchronized Seq<String> listDatabases() {
    readDatabases();
    return super.listDatabases();
  }

  @Override
  public boolean tableExists(String db, String table) {
    if (!TABLE_NAME.matcher(table).matches()) {
      return false;
    }
    synchronized (this) {
      readTable(db, table);
      return super.tableExists(db, table);
    }
  }

  @Override
  public CatalogTable getTable(String db, String table) {
    if (!TABLE_NAME.matcher(table).matches()) {
      throw SparkErrors.rethrow(new NoSuchTableException(seq(List.of("spark_catalog", db, table))));
    }
    return super.getTable(db, table);
  }

  @Override
  public synchronized Seq<CatalogTable> getTablesByName(String db, Seq<String> tables) {
    asJava(tables).forEach(table -> readTable(db, table));
    return super.getTablesByName(db, tables);
  }

  @Override
  public synchronized Seq<String> listTables(String db) {
    Set<String> names = new TreeSet<>(asJava(super.listTables(db)));
    names.addAll(unread(db));
    return seq(List.copyOf(names));
  }

  @Override
  public synchronized Seq<String> listViews(String db, String pattern) {
    if (!unread(db).isEmpty()) {
      metastore().viewNames(db).forEach(view -> readTable(db, view));
    }
    return super.listViews(db, pattern);
  }

  @Override
  public synchronized boolean functionExists(String db, String name) {
    readFunctions(db);
    return super.functionExists(db, name);
  }

  @Override
  public synchronized Seq<String> listFunctions(String db, String pattern) {
    readFunctions(db);
    return super.listFunctions(db, pattern);
  }

  /** Opens it, or creates it. */
  final synchronized Metastore metastore() {
    Metastore open = metastore == null ? new Metastore(derby, defaultDatabase) : metastore;
    metastore = open;
    if (!databasesRead) {
      List<CatalogDatabase> databases = open.databases();
      databasesRead = true;
      databases.forEach(this::remember);
    }
    return open;
  }

  /** For when the metastore has refused a change that memory already holds. */
  final synchronized void forgetAll() {
    CatalogHooks.DATABASES.of(this).clear();
    unreadTables.clear();
    withFunctionsRead.clear();
    remember(defaultDatabase);
    databasesRead = false;
  }

  /** A metastore that nothing has been saved in is not created just to be read. */
  private boolean readDatabases() {
    if (!databasesRead && Files.exists(derby.folder())) {
      metastore();
    }
    return databasesRead;
  }

  private Set<String> unread(String db) {
    return readDatabases() && super.databaseExists(db)
        ? unreadTables.computeIfAbsent(db, key -> new HashSet<>(metastore().tableNames(db)))
        : Set.of();
  }

  private void readTable(String db, String table) {
    if (unread(db).contains(table)) {
      TableState state = metastore().table(db, table);
      unread(db).remove(table);
      remember(state);
    }
  }

  private void readFunctions(String db) {
    if (readDatabases() && super.databaseExists(db) && !withFunctionsRead.contains(db)) {
      var functions = metastore().functions(db);
      withFunctionsRead.add(db);
      functions.forEach(function -> super.createFunction(db, function));
    }
  }

  // Spark makes the folder of what it creates. So each is created in one that exists, and moved.

  private void remember(CatalogDatabase db) {
    super.createDatabase(new CatalogDatabase(db.name(), "", home(), db.properties()), true);
    super.alterDatabase(db);
  }

  private void remember(TableState state) {
    CatalogTable table = state.table();
    String name = table.identifier().table();
    CatalogStorageFormat here =
        new CatalogStorageFormat(
            Option.apply(home()),
            Option.empty(),
            Option.empty(),
            Option.empty(),
            false,
            Map$.MODULE$.empty(),
            Option.empty());
    super.createTable(
        table.withNewStorage(
            here.locationUri(),
            Option.empty(),
            Option.empty(),
            false,
            Option.empty(),
            here.properties(),
            Option.empty()),
        false);
    if (!state.partitions().isEmpty()) {
      Seq<CatalogTablePartition> partitions = seq(state.partitions());
      super.createPartitions(
          table.database(),
          name,
          seq(
              state.partitions().stream()
                  .map(
                      one ->
                          new CatalogTablePartition(
                              one.spec(), here, here.properties(), 0, 0, Option.empty()))
                  .toList()),
          true);
      super.alterPartitions(table.database(), name, partitions);
    }
    super.alterTable(table);
  }

  private URI home() {
    return derby.folder().resolve("..").normalize().toUri();
  }

  private static <T> Seq<T> seq(List<T> list) {
    return asScala(list).toSeq();
  }
}
