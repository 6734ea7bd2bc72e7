package dev.hearth.spark.hooks.inventory;

/** Where Spark keeps the parts of a session's state. */
public final class StateHooks {
  private StateHooks() {}
}
