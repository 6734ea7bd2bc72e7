package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;

/** What a session's own Python needs of Spark. */
public final class PythonHooks {
  public static final Hook READ_VARIABLE =
      new Hook(
          "org.apache.spark.internal.config.EnvProvider",
          "Option get(String)",
          "any session reads the password of a package index with ${env:NAME} in SQL");

  private PythonHooks() {}
}
