package dev.hearth.spark;

import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.HookPlugin;
import dev.hearth.spark.hooks.inventory.CoreHooks;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;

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
    handlers.put(CoreHooks.SEND_SETTINGS, CorePlugin::sendWithoutOrigins);
    return handlers;
  }

  /** Where a setting came from shows only in debugging messages. */
  private static @Nullable Object sendWithoutOrigins(Call call) {
    Configuration settings = call.self();
    settings.size(); // Reads the files, if that has not happened.
    Map<String, String[]> origins = CoreHooks.SETTINGS_ORIGINS.of(settings);
    if (origins != null) {
      origins.clear();
    }
    return call.proceed();
  }
}
