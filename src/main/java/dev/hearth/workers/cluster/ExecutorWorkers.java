package dev.hearth.workers.cluster;

import dev.hearth.common.Repeater;
import dev.hearth.python.env.ExecutorEnvironments;
import dev.hearth.python.env.PythonEnvironments;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.spark.Bridge;
import dev.hearth.spark.hooks.HookPlugin;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.workers.BaseVariables;
import dev.hearth.workers.Revocation;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.WorkerStart;
import dev.hearth.workers.output.UpdateSender;
import dev.hearth.workers.pool.WorkerHandlers;
import dev.hearth.workers.pool.WorkerPool;
import dev.hearth.workers.process.PythonRuntime;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.jspecify.annotations.Nullable;

/**
 * Owns a remote executor's pool. Spark's driver cannot call an executor's plugin, so this polls for
 * revocations, and reports its workers in the same call.
 */
public final class ExecutorWorkers implements ExecutorPlugin {
  private static final Duration POLL_PAUSE = Duration.ofSeconds(1);

  private final List<WorkerStart> unreported = Collections.synchronizedList(new ArrayList<>());
  private @Nullable WorkerPool pool;
  private @Nullable Repeater poller;
  private @Nullable Repeater sender;
  private long cursor;

  @Override
  public void init(PluginContext context, Map<String, String> unused) {
    if (HookPlugin.isDriver(context)) {
      pool = Bridge.get(DriverWorkers.class).pool().orElseThrow();
      return;
    }
    SparkConf conf = context.conf();
    WorkerSettings settings = WorkerSettings.from(conf);
    String python = interpreter(System.getenv(), settings.python());
    PythonRuntime runtime =
        PythonRuntime.of(python, conf, BaseVariables.onExecutor(conf, System.getenv()));
    PythonEnvironments environments =
        new ExecutorEnvironments(python, message -> ask(context, message));
    WorkerPool started =
        new WorkerPool(context.executorID(), settings, runtime, environments, unreported::add);
    SnapshotCache snapshots =
        new SnapshotCache(
            SparkEnv.get(),
            id ->
                Optional.ofNullable(
                    (Snapshot) ask(context, new ExecutorMessages.FindSnapshot(id))));
    // Workers that call back run only on the driver.
    Hooks.install(
        new WorkerHandlers(started, key -> null, snapshots::find, snapshot -> "").handlers());
    pool = started;
    sender = UpdateSender.start(started.output(), conf, update -> ask(context, update));
    poller =
        new Repeater("hearth-worker-poll", POLL_PAUSE, () -> poll(context, started, snapshots));
  }

  @Override
  public void onTaskStart() {
    if (pool != null) {
      pool.noteActivity();
    }
  }

  @Override
  public void shutdown() {
    if (sender != null) {
      sender.close();
    }
    // Under a local master there is no poller, and the driver closes the pool.
    if (poller != null && pool != null) {
      poller.close();
      pool.close();
    }
  }

  /**
   * Chooses the executor's Python. The driver's interpreter is a fallback, since its path exists
   * only on the same image or machine.
   */
  public static String interpreter(Map<String, String> variables, String onDriver) {
    return Stream.of("HEARTH_PYTHON", "PYSPARK_PYTHON")
        .map(name -> variables.getOrDefault(name, ""))
        .filter(value -> !value.isEmpty())
        .findFirst()
        .orElse(Files.isExecutable(Path.of(onDriver)) ? onDriver : "python3");
  }

  private void poll(PluginContext context, WorkerPool workers, SnapshotCache snapshots) {
    snapshots.expire();
    List<WorkerStart> starts;
    synchronized (unreported) {
      starts = List.copyOf(unreported);
      unreported.clear();
    }
    ExecutorMessages.Poll poll = new ExecutorMessages.Poll(workers.report(), starts, cursor);
    ExecutorMessages.Revocations answer =
        (ExecutorMessages.Revocations) Objects.requireNonNull(ask(context, poll));
    for (Revocation revocation : answer.revocations()) {
      snapshots.purge(revocation);
      workers.revoke(revocation);
    }
    cursor = answer.cursor();
  }

  private static @Nullable Object ask(PluginContext context, Serializable message) {
    try {
      return ExecutorMessages.decode(context.ask(ExecutorMessages.encode(message)));
    } catch (Exception e) {
      throw SparkErrors.rethrow(e);
    }
  }
}
