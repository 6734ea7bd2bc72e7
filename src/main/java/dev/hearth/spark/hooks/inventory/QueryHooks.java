package dev.hearth.spark.hooks.inventory;

/** What the history of queries needs of Spark. */
public final class QueryHooks {
  private QueryHooks() {}
}
