package dev.hearth.catalog;

import dev.hearth.catalog.metastore.DerbyMetastore;
import dev.hearth.commit.Commits;
import dev.hearth.connect.listener.ClientWaiting;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.rights.Holdings;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.CatalogHooks;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.hive.client.IsolatedClientLoader;
import org.apache.spark.sql.internal.NonClosableMutableURLClassLoader;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** Gives Spark Hearth's catalog, unless the operator has chosen another metastore. */
@Singleton
final class CatalogSetup implements SparkCustomizer {
  private static final String IMPLEMENTATION = "spark.sql.catalogImplementation";

  private final Commits commits;
  private final Holdings holdings;
  private final CompletableFuture<Boolean> awaited = new CompletableFuture<>();
  private volatile @Nullable DerbyMetastore metastore;

  CatalogSetup(Commits commits, Holdings holdings) {
    this.holdings = holdings;
    this.commits = commits;
  }

  @Override
  public void customize(SparkSetup setup) {
    if (Stream.of(
            "spark.hadoop.hive.metastore.uris",
            "spark.hive.metastore.uris",
            "spark.hadoop.javax.jdo.option.ConnectionURL")
        .anyMatch(key -> setup.get(key).isPresent())) {
      setup.setDefault(IMPLEMENTATION, "hive");
    }
    String chosen = setup.get(IMPLEMENTATION).orElse(null);
    if ("hive".equals(chosen)) {
      setup.hook(CatalogHooks.WhereUsed.HIVE_CLASS_LOADER, CatalogSetup::callersLoader);
    } else if (chosen != null) {
      return;
    }
    // Where Spark's Hive catalog would put it.
    Path folder = Path.of(System.getProperty("derby.system.home"), "metastore_db");
    DerbyMetastore derby = new DerbyMetastore(folder.toAbsolutePath(), holdings);
    metastore = derby;
    setup.hook(
        CatalogHooks.NEW_CATALOG,
        call -> {
          SparkConf conf = call.argument(1);
          Configuration hadoop = call.argument(2);
          return chosen != null && namesAnotherMetastore(conf, hadoop)
              ? call.proceed()
              : new HearthCatalog(derby, commits, holdings, conf, hadoop, setup.classLoader());
        });
    if (chosen == null) {
      var unused = awaited.thenRun(derby::openAhead);
    }
  }

  /** Only a start that keeps a client waiting, as a restart does, spends time on the metastore. */
  void hurry(@Observes ClientWaiting event) {
    awaited.complete(true);
  }

  @PreDestroy
  void close() {
    DerbyMetastore open = metastore;
    if (open != null) {
      open.close();
    }
  }

  private static boolean namesAnotherMetastore(SparkConf conf, Configuration hadoop) {
    return !hadoop.getTrimmed("hive.metastore.uris", "").isEmpty()
        || hadoop.get("javax.jdo.option.ConnectionURL") != null
        || !conf.get("spark.sql.hive.metastore.jars", "builtin").equals("builtin");
  }

  /** Hive's jars from elsewhere need Spark's own loader, which keeps them apart from these. */
  private static Object callersLoader(Call call) {
    return call.<IsolatedClientLoader>self().isolationOn()
        ? call.proceed()
        : new NonClosableMutableURLClassLoader(Utils.getContextOrSparkClassLoader());
  }
}
