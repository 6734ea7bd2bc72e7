package dev.hearth.arrow;

import dev.hearth.hooks.ArrowHook;
import dev.hearth.hooks.Hooks;
import java.util.Map;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/** Installs the hooks around Spark's Python runners, in each JVM that runs tasks. */
public final class ArrowPlugin implements SparkPlugin {
  @Override
  public @Nullable DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> extraConf) {
        Hooks.install(
            Map.of(
                ArrowHook.OPEN_WRITER,
                RunnerHandlers::open,
                ArrowHook.SLICE_BY_ROWS,
                RunnerHandlers::sliceByRows,
                ArrowHook.SLICE_BY_BYTES,
                RunnerHandlers::sliceByBytes));
      }
    };
  }
}
