package dev.hearth.delta;

import dev.hearth.common.StartFailure;
import dev.hearth.engine.ShippedFiles;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import jakarta.annotation.Priority;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.util.MutableURLClassLoader;

/** Gives the driver and the executors Delta's jars, and names Delta's parts in Spark's settings. */
@Singleton
@Priority(-1) // After the operator's jars are loaded, since they may hold a Delta too.
final class DeltaSetup implements SparkCustomizer {
  static final String EXTENSION = "io.delta.sql.DeltaSparkSessionExtension";

  private static final String CATALOG_KEY = "spark.sql.catalog.spark_catalog";
  private static final String CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog";
  private static final String PLUGINS = "org.apache.spark.sql.connect.delta.";

  private final DeltaConfig config;

  DeltaSetup(DeltaConfig config) {
    this.config = config;
  }

  @Override
  public void customize(SparkSetup setup) {
    if (!config.enabled()) {
      return;
    }
    refuseConflicts(setup);
    addJars(setup);
    setup.set(CATALOG_KEY, CATALOG);
    setup.setDefault("spark.sql.sources.default", "delta");
    addExtensions(setup);
    setup.append("spark.connect.extensions.relation.classes", PLUGINS + "DeltaRelationPlugin");
    setup.append("spark.connect.extensions.command.classes", PLUGINS + "DeltaCommandPlugin");
  }

  private static void refuseConflicts(SparkSetup setup) {
    String catalog = setup.get(CATALOG_KEY).orElse(CATALOG).strip();
    if (!catalog.equals(CATALOG)) {
      throw new StartFailure(
          "%s is %s, but --delta needs that place for Delta's catalog. Give yours another name than spark_catalog, or turn --delta (hearth.delta.enabled) off."
              .formatted(CATALOG_KEY, catalog));
    }
    URL other = setup.classLoader().getResource(EXTENSION.replace('.', '/') + ".class");
    if (other != null) {
      throw new StartFailure(
          "--delta brings its own Delta, and %s is a second one. Take it out of --packages or --jars, or turn --delta (hearth.delta.enabled) off."
              .formatted(other.getPath().replaceFirst("!/.*", "")));
    }
  }

  /** An operator who has named Delta's extension too has chosen its place. */
  private static void addExtensions(SparkSetup setup) {
    String key = "spark.sql.extensions";
    setup.append(key, EXTENSION);
    String both = EXTENSION + "," + SqlParameters.class.getName();
    setup.set(key, setup.get(key).orElseThrow().replace(EXTENSION, both));
  }

  /** They share the loader of the operator's jars, which may build on Delta. */
  private static void addJars(SparkSetup setup) {
    MutableURLClassLoader loader =
        setup.classLoader() instanceof MutableURLClassLoader operators
            ? operators
            : new MutableURLClassLoader(new URL[0], setup.classLoader());
    Path folder = ShippedFiles.find("delta", "--delta needs it");
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(folder, "*.jar")) {
      for (Path jar : jars) {
        loader.addURL(jar.toUri().toURL());
        setup.append("spark.jars", jar.toUri().toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    setup.useClassLoader(loader);
  }
}
