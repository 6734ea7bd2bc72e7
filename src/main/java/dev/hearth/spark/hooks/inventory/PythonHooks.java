package dev.hearth.spark.hooks.inventory;

/** What a session's own Python needs of Spark. */
public final class PythonHooks {
  private PythonHooks() {}
}
