package dev.hearth.durable.parts;

import dev.hearth.spark.hooks.inventory.StateHooks;
import java.util.Map;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/** Helpers for the parts that read a session's catalog. */
public final class Catalogs {
  private Catalogs() {}

  /**
   * Whether the session's catalog can hold anything yet. Check this first: Spark creates the
   * catalog on first access with the confs of that moment, so touching it early would make it miss
   * later confs. A clone's catalog starts with its parent's content.
   */
  public static boolean inUse(SparkSession spark) {
    return StateHooks.ANALYZER.of(spark.sessionState()) != null
        || StateHooks.CATALOG.of(spark.sessionState()) != null
        || StateHooks.PARENT.of(spark).isDefined();
  }

  /** Whether this thread holds the lock of the session's catalog. */
  static boolean isLockedByThisThread(SparkSession spark) {
    Object catalog = StateHooks.CATALOG.of(spark.sessionState());
    return catalog != null && Thread.holdsLock(catalog);
  }

  /** Puts an entry into one of Spark's maps, or removes the name if the entry is null. */
  public static <T> void replace(Map<String, T> entries, String name, @Nullable T entry) {
    if (entry == null) {
      entries.remove(name);
    } else {
      entries.put(name, entry);
    }
  }
}
