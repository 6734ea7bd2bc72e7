package dev.hearth.files.executor;

import dev.hearth.common.Repeater;
import dev.hearth.spark.Bridge;
import dev.hearth.spark.hooks.HookPlugin;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.FileHooks;
import java.io.File;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/**
 * Frees executors' disks. A remote one asks the driver which sessions have ended, and removes their
 * files. Each closes what its failed tasks have left open.
 */
public final class FilesPlugin implements SparkPlugin {
  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Object receive(Object sessions) {
        return Bridge.get(LiveSessions.class)
            .endedAmong(List.of((String[]) sessions))
            .toArray(String[]::new);
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorSweeper();
  }

  private static final class ExecutorSweeper implements ExecutorPlugin {
    private final SessionFolders folders =
        new SessionFolders(new File(SparkFiles.getRootDirectory()));
    private @Nullable Repeater sweeper;

    @Override
    public void init(PluginContext context, Map<String, String> unused) {
      // Under a local master the server's own sweep covers the executor.
      if (!HookPlugin.isDriver(context)) {
        Hooks.install(
            Map.of(
                FileHooks.UNPACK,
                ArchiveCopies::unpack,
                FileHooks.LOCAL_OUTPUT,
                TaskOutputs::open));
        sweeper =
            new Repeater(
                "hearth-session-files",
                SessionFolders.SWEEP_PAUSE,
                () -> folders.sweep(sessions -> askDriver(context, sessions)));
      }
    }

    @Override
    public void onTaskStart() {
      TaskOutputs.begin();
    }

    @Override
    public void onTaskSucceeded() {
      TaskOutputs.forget();
    }

    @Override
    public void onTaskFailed(TaskFailedReason reason) {
      TaskOutputs.closeAll();
    }

    /** A standalone worker keeps a finished executor's folder for a week. */
    @Override
    public void shutdown() {
      if (sweeper != null) {
        sweeper.close();
        folders.sweep(List::copyOf);
      }
    }

    private static List<String> askDriver(PluginContext context, Collection<String> sessions) {
      try {
        return List.of((String[]) context.ask(sessions.toArray(String[]::new)));
      } catch (Exception e) {
        throw SparkErrors.rethrow(e);
      }
    }
  }
}
