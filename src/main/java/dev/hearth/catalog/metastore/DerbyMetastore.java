package dev.hearth.catalog.metastore;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.hearth.commit.DurableFiles;
import dev.hearth.commit.TableErrors;
import dev.hearth.rights.Holdings;
import dev.hearth.spark.hooks.SparkErrors;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.function.FailableConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore.HMSHandler;
import org.apache.hadoop.hive.metastore.ObjectStore;
import org.apache.hadoop.hive.metastore.RawStore;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.hive.HiveUtils;
import org.apache.spark.sql.hive.HiveUtils$;
import org.apache.spark.sql.hive.client.HiveClient;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.StaticSQLConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Opens the metastore at its first use, and runs all work on it on one thread, in turn. Hive keeps
 * a connection for each thread that calls it, and Derby closes one whose query is cancelled.
 */
public final class DerbyMetastore {
  private static final Logger LOG = LoggerFactory.getLogger(DerbyMetastore.class);

  /** Hive often keeps only the text of what the database has thrown. */
  private static final Pattern FROM_THE_DATABASE = Pattern.compile("(javax\\.jdo|java\\.sql)\\.");

  private final DerbyDatabase database;
  private final Holdings holdings;
  private final ExecutorService executor = Executors.newSingleThreadExecutor(this::newThread);
  private volatile @Nullable Thread thread;
  private volatile @Nullable Callable<HiveClient> opener;
  private volatile @Nullable HiveClient opened;

  /** Touches nothing until it is used. */
  public DerbyMetastore(Path folder, Holdings holdings) {
    this.holdings = holdings;
    this.database = new DerbyDatabase(folder);
  }

  /** Whether anything has ever been saved. */
  public boolean exists() {
    return database.exists();
  }

  /**
   * Call it before any other method but {@link #openAhead}.
   *
   * @param loader has the operator's jars and no session's, since Hive keeps it
   */
  public void configure(SparkConf conf, Configuration hadoop, ClassLoader loader) {
    opener =
        () -> {
          Thread.currentThread().setContextClassLoader(loader);
          return open(conf, hadoop);
        };
  }

  public HiveClient client() {
    return call(() -> requireNonNull(opened));
  }

  /**
   * Pays for most of the first use now, in the background, and without Spark, which may still be
   * starting. That use reports what is wrong, if anything.
   */
  public void openAhead() {
    if (exists()) {
      var unused = executor.submit(() -> database.bootDuring(this::readOneTable));
    }
  }

  private boolean readOneTable() throws MetaException {
    HiveConf conf = new HiveConf();
    database.hiveSettings().forEach(conf::set);
    ObjectStore store = new ObjectStore();
    store.setConf(conf);
    try {
      for (String name : store.getAllDatabases()) {
        for (String table : store.getAllTables(name)) {
          return store.getTable(name, table) != null;
        }
      }
      return false;
    } finally {
      store.shutdown();
    }
  }

  /** With the caller's settings and class loader, which Spark's client reads from its thread. */
  public <T> T call(Supplier<T> work) {
    if (Thread.currentThread() == thread) {
      return work.get();
    }
    SQLConf settings = SQLConf.get();
    ClassLoader callersLoader = Thread.currentThread().getContextClassLoader();
    return await(
        () -> {
          try {
            opened = opened == null ? requireNonNull(opener).call() : opened;
            Thread.currentThread().setContextClassLoader(callersLoader);
            return SQLConf.withExistingConf(settings, work::get);
          } finally {
            Thread.currentThread().setContextClassLoader(DerbyMetastore.class.getClassLoader());
          }
        });
  }

  public void run(Runnable work) {
    call(
        () -> {
          work.run();
          return true;
        });
  }

  /** Works on the records themselves, below Hive's handling of files, in one transaction. */
  public void edit(FailableConsumer<RawStore, Exception> work) {
    run(() -> MetastoreEdits.inTransaction(HMSHandler.getRawStore(), work));
  }

  /** Spares the next start Derby's recovery. */
  public void close() {
    if (thread != null) {
      await(Executors.callable(database::shutDown, true));
    }
    executor.shutdown();
  }

  private Thread newThread(Runnable work) {
    Thread made = new Thread(null, work, "hearth-metastore", 0, false);
    made.setContextClassLoader(DerbyMetastore.class.getClassLoader());
    made.setDaemon(true);
    thread = made;
    return made;
  }

  @SuppressWarnings("NullAway") // The result is null only if the work returns null.
  private <T> T await(Callable<T> work) {
    try {
      return Uninterruptibles.getUninterruptibly(executor.submit(work));
    } catch (ExecutionException e) {
      if (ExceptionUtils.stream(e).map(String::valueOf).anyMatch(FROM_THE_DATABASE.asPredicate())) {
        LOG.warn("The metastore failed: {}", ExceptionUtils.getRootCauseMessage(e));
        throw TableErrors.metastoreFailed(database.folder(), e);
      }
      throw SparkErrors.rethrow(ExceptionUtils.getThrowableList(e).get(1));
    }
  }

  private HiveClient open(SparkConf conf, Configuration hadoop) throws Exception {
    Map<String, String> settings = database.hiveSettings();
    settings.put("hive.metastore.warehouse.dir", conf.get(StaticSQLConf.WAREHOUSE_PATH()));
    SparkConf builtInJars =
        conf.clone()
            .remove(HiveUtils.HIVE_METASTORE_JARS().key())
            .remove(HiveUtils.HIVE_METASTORE_VERSION().key());
    return database.bootDuring(
        () -> {
          HiveClient client =
              HiveUtils$.MODULE$.newClientForMetadata(
                  builtInJars,
                  hadoop,
                  scala.collection.immutable.Map.from(CollectionConverters.asScala(settings)));
          client.listDatabases("*"); // Hive makes this thread's store.
          Upgrade.run(HMSHandler.getRawStore(), new DurableFiles(hadoop), holdings);
          return client;
        });
  }
}
