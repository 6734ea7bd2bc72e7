package dev.hearth.catalog;

import dev.hearth.catalog.metastore.DerbyMetastore;
import dev.hearth.connect.listener.ClientWaiting;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.CatalogHooks;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.spark.sql.hive.client.IsolatedClientLoader;
import org.apache.spark.sql.internal.NonClosableMutableURLClassLoader;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** Gives Spark the durable catalog, unless the operator has chosen another. */
@Singleton
final class CatalogSetup implements SparkCustomizer {
  private static final String IMPLEMENTATION = "spark.sql.catalogImplementation";

  private final CompletableFuture<Boolean> awaited = new CompletableFuture<>();
  private volatile @Nullable DerbyMetastore metastore;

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
    if (chosen == null) {
      useOwn(setup);
    } else if (chosen.equals("hive")) {
      setup.hook(CatalogHooks.WhereUsed.HIVE_CLASS_LOADER, CatalogSetup::callersLoader);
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

  /** Where Spark's Hive catalog has its metastore too. */
  private void useOwn(SparkSetup setup) {
    Path folder = Path.of(System.getProperty("derby.system.home"), "metastore_db");
    DerbyMetastore derby = new DerbyMetastore(folder.toAbsolutePath());
    metastore = derby;
    setup.hook(
        CatalogHooks.NEW_CATALOG,
        call -> new DurableCatalog(derby, call.argument(1), call.argument(2)));
    var unused = awaited.thenRun(derby::openAhead);
  }

  /** Hive's jars from elsewhere need Spark's own loader, which keeps them apart from these. */
  private static Object callersLoader(Call call) {
    return call.<IsolatedClientLoader>self().isolationOn()
        ? call.proceed()
        : new NonClosableMutableURLClassLoader(Utils.getContextOrSparkClassLoader());
  }
}
