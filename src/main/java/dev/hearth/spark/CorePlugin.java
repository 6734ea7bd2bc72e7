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
  @Override
  protected Map<Hook, Handler> handlers(SparkConf conf) {
    Map<Hook, Handler> handlers = new HashMap<>(SharedCode.handlers(conf));
    handlers.put(CoreHooks.CLEAN_CLOSURE, new KnownClosures()::clean);
    return handlers;
  }
}
