package dev.hearth.spark.hooks.inventory;

/** What the default catalog, and the owners of its tables, need of Spark. */
public final class CatalogHooks {
  private CatalogHooks() {}
}
