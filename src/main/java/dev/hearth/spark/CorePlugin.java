package dev.hearth.spark;

import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.HookPlugin;
import dev.hearth.spark.hooks.inventory.CoreHooks;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkConf;

/** Makes the changes to Spark that belong to no feature, on the driver and on each executor. */
public final class CorePlugin extends HookPlugin {
  /** With Spark's 1 MiB, a repeated one-row UDF takes 5% longer (medians of 96 runs). */
  private static final int RESULT_CHUNK_BYTES = 64 * 1024;

  @Override
  protected Map<Hook, Handler> handlers(SparkConf conf) {
    Map<Hook, Handler> handlers = new HashMap<>(SharedCode.handlers(conf));
    handlers.put(CoreHooks.CLEAN_CLOSURE, new KnownClosures()::clean);
    // A negative size is an unknown one.
    handlers.put(
        CoreHooks.RESULT_CHUNK,
        call -> call.<Long>argument(0) < 0 ? (Object) RESULT_CHUNK_BYTES : call.proceed());
    return handlers;
  }
}
