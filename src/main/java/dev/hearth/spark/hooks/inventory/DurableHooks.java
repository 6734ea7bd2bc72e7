package dev.hearth.spark.hooks.inventory;

/** What lets a session outlive the server. */
public final class DurableHooks {
  private DurableHooks() {}
}
