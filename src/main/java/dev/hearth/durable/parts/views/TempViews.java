package dev.hearth.durable.parts.views;

import dev.hearth.durable.parts.Catalogs;
import dev.hearth.spark.hooks.inventory.StateHooks;
import java.util.Map;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Direct access to a session's map of temporary views. Spark's own methods would normalize a name's
 * case again, under confs that may have changed.
 */
final class TempViews {
  private TempViews() {}

  /** A copy of the map. */
  static Map<String, TemporaryViewRelation> in(SparkSession spark) {
    SessionCatalog catalog = spark.sessionState().catalog();
    synchronized (catalog) {
      return Map.copyOf(mapOf(catalog));
    }
  }

  /** Replaces the view, or drops it if the view is null. */
  static void replace(SparkSession spark, String name, @Nullable TemporaryViewRelation view) {
    SessionCatalog catalog = spark.sessionState().catalog();
    synchronized (catalog) {
      Catalogs.replace(mapOf(catalog), name, view);
    }
  }

  /** Reads the field, because in a foreachBatch function the accessor gives the stream's views. */
  private static Map<String, TemporaryViewRelation> mapOf(SessionCatalog catalog) {
    return CollectionConverters.asJava(StateHooks.SESSIONS_VIEWS.of(catalog));
  }
}
