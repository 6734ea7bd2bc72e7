package dev.hearth.catalog;

import static java.util.Objects.requireNonNullElseGet;
import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import dev.hearth.catalog.metastore.DerbyMetastore;
import dev.hearth.catalog.metastore.StoredParameters;
import dev.hearth.commit.LockNames;
import dev.hearth.rights.Securable;
import dev.hearth.spark.hooks.SparkErrors;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.sql.catalyst.analysis.NoSuchDatabaseException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.catalog.CatalogDatabase;
import org.apache.spark.sql.catalyst.catalog.CatalogFunction;
import org.apache.spark.sql.catalyst.catalog.CatalogStatistics;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.util.StringUtils;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.hive.HiveExternalCatalog;
import org.apache.spark.sql.hive.client.HiveClient;
import org.apache.spark.sql.internal.StaticSQLConf;
import scala.Option;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;

/**
 * Spark's Hive catalog, with the databases and tables that it has read kept in memory. No other
 * process can open the metastore, so they stay true until this one changes them. A query that names
 * no table does not open the metastore, and one that only reads does not create it.
 */
abstract class CachingCatalog extends HiveExternalCatalog {

  /** Spark gives no table another name, but asks for parquet.`/a/path` as one. */
  static final Pattern TABLE_NAME = Pattern.compile("\\w+");

  private static final String DEFAULT = "default";

  final DerbyMetastore metastore;
  private final SparkConf conf;
  private final Cache<String, CatalogDatabase> databases = newCache();
  private final Cache<String, CatalogTable> tables = newCache();

  CachingCatalog(
      DerbyMetastore metastore, SparkConf conf, Configuration hadoop, ClassLoader loader) {
    super(conf, hadoop);
    this.metastore = metastore;
    metastore.configure(conf, hadoop, loader);
    this.conf = conf;
  }

  @Override
  public HiveClient client() {
    return metastore.client();
  }

  /** Spark qualifies each name itself. */
  @Override
  public void setCurrentDatabase(String db) {}

  @Override
  public boolean databaseExists(String db) {
    if (db.equalsIgnoreCase(DEFAULT) || databases.getIfPresent(LockNames.ofDatabase(db)) != null) {
      return true;
    }
    if (db.equals(conf.get(StaticSQLConf.GLOBAL_TEMP_DATABASE())) || !metastore.exists()) {
      return false;
    }
    // Reading it puts it into the cache.
    return metastore.call(() -> super.databaseExists(db) && getDatabase(db) != null);
  }

  @Override
  public CatalogDatabase getDatabase(String db) {
    if (metastore.exists()) {
      return cached(databases, LockNames.ofDatabase(db), () -> withoutOurs(super.getDatabase(db)));
    }
    if (!db.equalsIgnoreCase(DEFAULT)) {
      throw SparkErrors.rethrow(new NoSuchDatabaseException(db));
    }
    return new CatalogDatabase(
        DEFAULT,
        "Default Hive database",
        CatalogUtils.stringToURI(conf.get(StaticSQLConf.WAREHOUSE_PATH())),
        Map$.MODULE$.empty());
  }

  @Override
  public Seq<String> listDatabases() {
    return listDatabases("*");
  }

  @Override
  public Seq<String> listDatabases(String pattern) {
    return metastore.exists()
        ? metastore.call(() -> super.listDatabases(pattern))
        : StringUtils.filterPattern(seq(List.of(DEFAULT)), pattern);
  }

  /** Spark would give the database to the server's account. */
  @Override
  public void createDatabase(CatalogDatabase db, boolean ignoreIfExists) {
    CatalogDatabase owned =
        db.copy(
            db.name(),
            db.description(),
            db.locationUri(),
            db.properties()
                .updated(SupportsNamespaces.PROP_OWNER, CurrentUserContext.getCurrentUser()));
    metastore.run(() -> super.createDatabase(owned, ignoreIfExists));
  }

  /** Spark's own method warns that Hive can change nothing but the properties. */
  @Override
  public void alterDatabase(CatalogDatabase db) {
    changingDatabase(() -> client().alterDatabase(db));
  }

  @Override
  public boolean tableExists(String db, String table) {
    return tables.getIfPresent(LockNames.ofTable(db, table)) != null
        || (TABLE_NAME.matcher(table).matches()
            && metastore.exists()
            && metastore.call(() -> super.tableExists(db, table)));
  }

  @Override
  public CatalogTable getTable(String db, String table) {
    if (!TABLE_NAME.matcher(table).matches() || !metastore.exists()) {
      throw noSuchTable(db, table);
    }
    return cached(tables, LockNames.ofTable(db, table), () -> super.getTable(db, table));
  }

  @Override
  public Seq<CatalogTable> getTablesByName(String db, Seq<String> names) {
    return names.isEmpty() || !metastore.exists()
        ? seq(List.of())
        : metastore.call(() -> super.getTablesByName(db, names));
  }

  @Override
  public Seq<String> listTables(String db) {
    return listed(db, () -> super.listTables(db));
  }

  @Override
  public Seq<String> listTables(String db, String pattern) {
    return listed(db, () -> super.listTables(db, pattern));
  }

  @Override
  public Seq<String> listViews(String db, String pattern) {
    return listed(db, () -> super.listViews(db, pattern));
  }

  @Override
  public Seq<String> listFunctions(String db, String pattern) {
    return listed(db, () -> super.listFunctions(db, pattern));
  }

  @Override
  public boolean functionExists(String db, String name) {
    requireDbExists(db);
    return metastore.exists() && metastore.call(() -> super.functionExists(db, name));
  }

  @Override
  public CatalogFunction getFunction(String db, String name) {
    return metastore.call(() -> super.getFunction(db, name));
  }

  @Override
  public void createFunction(String db, CatalogFunction function) {
    metastore.run(() -> super.createFunction(db, function));
  }

  @Override
  public void alterFunction(String db, CatalogFunction function) {
    metastore.run(() -> super.alterFunction(db, function));
  }

  @Override
  public void renameFunction(String db, String from, String to) {
    metastore.run(() -> super.renameFunction(db, from, to));
  }

  @Override
  public void dropFunction(String db, String name) {
    metastore.run(() -> super.dropFunction(db, name));
  }

  @Override
  public void alterTableStats(String db, String table, Option<CatalogStatistics> statistics) {
    changing(db, table, () -> super.alterTableStats(db, table, statistics));
  }

  /** Runs a change to a table's record, and forgets what was known of it. */
  final void changing(String db, String table, Runnable change) {
    forgetting(change, () -> tables.invalidate(LockNames.ofTable(db, table)));
  }

  void changingDatabase(Runnable change) {
    forgetting(change, () -> List.of(databases, tables).forEach(Cache::invalidateAll));
  }

  final void forgetting(Runnable change, Runnable forget) {
    metastore.run(
        () -> {
          try {
            change.run();
          } finally {
            forget.run();
          }
        });
  }

  /** Loads on the metastore's thread, where changes run too, so that nothing outdated is kept. */
  final <T> T cached(Cache<String, T> cache, String key, Supplier<T> load) {
    T known = cache.getIfPresent(key);
    return known != null
        ? known
        : metastore.call(
            () -> {
              T loaded = requireNonNullElseGet(cache.getIfPresent(key), load);
              cache.put(key, loaded);
              return loaded;
            });
  }

  static <T> Cache<String, T> newCache() {
    return CacheBuilder.newBuilder()
        .maximumSize(10_000)
        .expireAfterAccess(Duration.ofHours(1))
        .build();
  }

  static <T> Seq<T> seq(List<T> list) {
    return asScala(list).toSeq();
  }

  private static RuntimeException noSuchTable(String db, String table) {
    return SparkErrors.rethrow(new NoSuchTableException(seq(List.of("spark_catalog", db, table))));
  }

  private Seq<String> listed(String db, Supplier<Seq<String>> stored) {
    requireDbExists(db);
    List<String> names = metastore.exists() ? asJava(metastore.call(stored)) : List.of();
    return seq(names.stream().filter(name -> !name.startsWith(Securable.DRAFT)).toList());
  }

  private static CatalogDatabase withoutOurs(CatalogDatabase db) {
    return db.copy(
        db.name(),
        db.description(),
        db.locationUri(),
        TableCopy.toScala(
            Maps.filterKeys(
                asJava(db.properties()), key -> !key.startsWith(StoredParameters.OURS))));
  }
}
