package dev.hearth.catalog.metastore;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.hearth.common.Threads;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.function.FailableConsumer;
import org.apache.commons.lang3.function.FailableFunction;
import org.apache.derby.jdbc.EmbeddedDriver;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.metastore.Deadline;
import org.apache.hadoop.hive.metastore.ObjectStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the metastore's storage layer. Hive's client and server above it would add seconds to the
 * first use, and their own ideas of which names, types and folders a table may have.
 */
public final class DerbyMetastore {
  private static final Logger LOG = LoggerFactory.getLogger(DerbyMetastore.class);

  private final Path folder;

  /** Derby closes a connection whose thread is interrupted, and Hive keeps its class loader. */
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          work -> {
            Thread made = new Thread(null, work, "hearth-metastore", 0, false);
            made.setContextClassLoader(DerbyMetastore.class.getClassLoader());
            made.setDaemon(true);
            return made;
          });

  private volatile boolean used;
  private @Nullable ObjectStore objects;
  private @Nullable ObjectStore bulk;

  /** Touches nothing until it is used. */
  public DerbyMetastore(Path folder) {
    this.folder = folder;
  }

  public Path folder() {
    return folder;
  }

  /** Pays for the first use now, in the background. That use reports what is wrong, if anything. */
  public void openAhead() {
    if (Files.exists(folder)) {
      var unused = submit(this::readOneTable);
    }
  }

  private boolean readOneTable() throws Exception {
    for (String database : objects().getAllDatabases()) {
      objects().getDatabase(database);
      for (String table : objects().getAllTables(database)) {
        return objects().getTable(database, table) != null;
      }
    }
    return false;
  }

  <T> T read(FailableFunction<ObjectStore, T, Exception> query) {
    return run(() -> query.apply(objects()));
  }

  /** With Hive's direct SQL, which takes longer to set up and much less for each partition. */
  <T> T readInBulk(FailableFunction<ObjectStore, T, Exception> query) {
    return run(
        () -> {
          bulk = bulk == null ? open(true) : bulk;
          return query.apply(bulk);
        });
  }

  /** All of the change is on disk afterwards, or none of it. */
  void write(FailableConsumer<ObjectStore, Exception> change) {
    read(
        store -> {
          store.openTransaction();
          try {
            change.accept(store);
            return store.commitTransaction();
          } finally {
            if (store.isActiveTransaction()) {
              store.rollbackTransaction();
            }
          }
        });
  }

  /** Spares the next start Derby's recovery. */
  public void close() {
    if (used) {
      run(Executors.callable(() -> shutDown(folder), true));
    }
    thread.shutdown();
  }

  private <T> Future<T> submit(Callable<T> work) {
    used = true;
    return thread.submit(() -> timed(work));
  }

  private <T> T run(Callable<T> work) {
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(submit(work)));
    } catch (ExecutionException e) {
      LOG.warn("The metastore in {} failed", folder, e.getCause());
      throw SparkErrors.rethrow(
          SparkErrors.of(
              "[METASTORE_FAILED] The metastore in %s failed: %s SQLSTATE: 58030"
                  .formatted(folder, ExceptionUtils.getRootCauseMessage(e)),
              "METASTORE_FAILED",
              Map.of(),
              "58030"));
    }
  }

  /** Hive reads no partitions without a running timer. */
  private <T> T timed(Callable<T> work) throws Exception {
    Deadline.registerIfNot(Duration.ofHours(1).toMillis());
    Deadline.startTimer("catalog");
    try {
      return work.call();
    } catch (Exception e) {
      objects = null;
      bulk = null;
      throw e;
    } finally {
      Deadline.stopTimer();
    }
  }

  private ObjectStore objects() throws Exception {
    objects = objects == null ? open(false) : objects;
    return objects;
  }

  private ObjectStore open(boolean directSql) throws Exception {
    if (!Files.exists(folder)) {
      create();
    }
    // Derby boots while Hive loads. If it cannot, its own error says best why.
    FutureTask<Boolean> booted =
        new FutureTask<>(
            () -> {
              connect(folder, "");
              return true;
            });
    Threads.start("hearth-metastore-boot", booted);
    ObjectStore store = new ObjectStore();
    try {
      store.setConf(settings(directSql));
    } finally {
      booted.get();
    }
    return store;
  }

  /** Hive's defaults, and nothing of a hive-site.xml. */
  private Configuration settings(boolean directSql) {
    Configuration conf = new Configuration(false);
    for (ConfVars setting : ConfVars.values()) {
      if (setting.varname.startsWith("javax.jdo.") || setting.varname.startsWith("datanucleus.")) {
        conf.set(setting.varname, setting.getDefaultValue());
      }
    }
    conf.set("javax.jdo.option.ConnectionURL", "jdbc:derby:" + folder);
    conf.set("datanucleus.connectionPoolingType", "None");
    conf.setInt("hive.hmshandler.retry.attempts", 1);
    conf.setBoolean("hive.metastore.try.direct.sql", directSql);
    // These add whatever is missing, so a crash in the middle of it does no harm.
    conf.setBoolean("datanucleus.schema.autoCreateTables", true);
    conf.setBoolean("datanucleus.schema.autoCreateConstraints", true);
    // These only cost time.
    conf.setBoolean("datanucleus.metadata.supportORM", false);
    conf.setBoolean("datanucleus.metadata.xml.validate", false);
    return conf;
  }

  /** Under another name, since Derby can neither open nor replace a half-made database. */
  private void create() throws IOException, SQLException {
    Path draft = Path.of(folder + ".new");
    FileUtils.deleteDirectory(draft.toFile());
    connect(draft, ";create=true");
    shutDown(draft);
    Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel parent = FileChannel.open(folder.resolve(".."))) {
      parent.force(true);
    }
  }

  private static void shutDown(Path database) {
    try {
      connect(database, ";shutdown=true");
    } catch (SQLException expected) {
      // Derby reports success with an error, too.
    }
  }

  private static void connect(Path database, String attributes) throws SQLException {
    new EmbeddedDriver().connect("jdbc:derby:" + database + attributes, new Properties()).close();
  }
}
