package dev.hearth.durable.parts;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import dev.hearth.common.SessionOwned;
import dev.hearth.spark.hooks.inventory.StateHooks;
import java.util.List;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.catalog.CatalogManager.SessionPathEntry;
import org.apache.spark.sql.internal.SessionState;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.OptionConverters;

/**
 * A session's current catalog, namespace, database and SQL path. Null means the default.
 *
 * @param path as SET PATH left it, with an empty entry for the current schema
 */
public record Namespace(
    @Nullable String catalog,
    @Nullable List<String> namespace,
    @Nullable String database,
    @Nullable List<List<String>> path)
    implements SessionOwned {
  static final Namespace DEFAULT = new Namespace(null, null, null, null);

  public static Namespace of(SparkSession spark) {
    SessionState state = spark.sessionState();
    CatalogManager catalogs = state.catalogManager();
    String database = state.catalog().getCurrentDatabase();
    synchronized (catalogs) {
      return new Namespace(
          OptionConverters.toJava(StateHooks.CURRENT_CATALOG.of(catalogs)).orElse(null),
          OptionConverters.toJava(StateHooks.CURRENT_NAMESPACE.of(catalogs))
              .map(parts -> List.of(parts))
              .orElse(null),
          database.equals(state.conf().defaultDatabase()) ? null : database,
          OptionConverters.toJava(catalogs.storedSessionPathEntries())
              .map(entries -> asJava(entries).stream().map(Namespace::partsOf).toList())
              .orElse(null));
    }
  }

  /**
   * Sets them without validation, so a dropped database stays current, as it would without a
   * restart.
   */
  public void install(SparkSession spark) {
    SessionState state = spark.sessionState();
    CatalogManager catalogs = state.catalogManager();
    synchronized (state.catalog()) {
      state.catalog().currentDb_$eq(database == null ? state.conf().defaultDatabase() : database);
    }
    synchronized (catalogs) {
      StateHooks.SET_CURRENT_CATALOG.call(catalogs, Option.apply(catalog));
      StateHooks.SET_CURRENT_NAMESPACE.call(
          catalogs, Option.apply(namespace == null ? null : namespace.toArray(String[]::new)));
      if (path == null) {
        catalogs.clearSessionPath();
      } else {
        catalogs.setSessionPath(asScala(path.stream().map(Namespace::entryOf).toList()).toList());
      }
    }
  }

  private static List<String> partsOf(SessionPathEntry entry) {
    return entry instanceof CatalogManager.LiteralPathEntry literal
        ? List.copyOf(asJava(literal.parts()))
        : List.of();
  }

  private static SessionPathEntry entryOf(List<String> parts) {
    return parts.isEmpty()
        ? CatalogManager.CurrentSchemaEntry$.MODULE$
        : new CatalogManager.LiteralPathEntry(asScala(parts).toList());
  }
}
