package dev.hearth.catalog;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.CatalogHooks;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.spark.sql.hive.client.IsolatedClientLoader;
import org.apache.spark.sql.internal.NonClosableMutableURLClassLoader;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** Gives Spark the durable catalog, unless the operator has chosen another. */
@Singleton
final class CatalogSetup implements SparkCustomizer {
  private static final String IMPLEMENTATION = "spark.sql.catalogImplementation";

  private volatile @Nullable DurableCatalog catalog;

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
      setup.hook(CatalogHooks.NEW_CATALOG, this::create);
    } else if (chosen.equals("hive")) {
      setup.hook(CatalogHooks.WhereUsed.HIVE_CLASS_LOADER, CatalogSetup::callersLoader);
    }
  }

  @PreDestroy
  void close() {
    DurableCatalog open = catalog;
    if (open != null) {
      open.close();
    }
  }

  /** Where Spark's Hive catalog has its metastore too. */
  private DurableCatalog create(Call call) {
    Path folder = Path.of(System.getProperty("derby.system.home"), "metastore_db");
    DurableCatalog made =
        new DurableCatalog(folder.toAbsolutePath(), call.argument(1), call.argument(2));
    catalog = made;
    return made;
  }

  /** Hive's jars from elsewhere need Spark's own loader, which keeps them apart from these. */
  private static Object callersLoader(Call call) {
    return call.<IsolatedClientLoader>self().isolationOn()
        ? call.proceed()
        : new NonClosableMutableURLClassLoader(Utils.getContextOrSparkClassLoader());
  }
}
