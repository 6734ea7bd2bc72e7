package dev.hearth.durable.parts;

import dev.hearth.spark.hooks.inventory.StateHooks;
import java.util.Map;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/** Reads a session's catalog without making it. */
public final class Catalogs {
  private Catalogs() {}

  /**
   * Whether there is anything to read. Spark makes the catalog at the first query, with the confs
   * of that moment. A clone's begins with its parent's content.
   */
  public static boolean inUse(SparkSession spark) {
    return StateHooks.ANALYZER.of(spark.sessionState()) != null
        || StateHooks.CATALOG.of(spark.sessionState()) != null
        || StateHooks.PARENT.of(spark).isDefined();
  }

  /** Puts an entry into one of Spark's maps, or removes it if there is none. */
  public static <T> void replace(Map<String, T> entries, String name, @Nullable T entry) {
    if (entry == null) {
      entries.remove(name);
    } else {
      entries.put(name, entry);
    }
  }
}
