package dev.hearth.workers;

import dev.hearth.environment.SnapshotRegistry;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.jspecify.annotations.Nullable;

/** The driver's pool, which serves planning and streaming, and under a local master all tasks. */
final class DriverWorkers implements DriverPlugin {
  static final String EXECUTOR_ID = "driver";

  private @Nullable WorkerPool pool;
  private @Nullable Fleet fleet;

  @Override
  public Map<String, String> init(SparkContext spark, PluginContext context) {
    SparkConf conf = context.conf();
    WorkerSettings settings = WorkerSettings.from(conf);
    BaseVariables base = BaseVariables.onDriver(conf, System.getenv());
    PythonRuntime runtime = new PythonRuntime(settings.python(), Scratch.folder(conf), base);
    pool = new WorkerPool(EXECUTOR_ID, settings, runtime, WorkerControl::started);
    fleet = new Fleet(pool);
    new WorkerHooks(pool, spark::getLocalProperty, SnapshotRegistry::find).install();
    DataSourceLookup.install(spark, settings.python());
    ArchiveNames.install();
    SharedCode.install(conf);
    if (!conf.contains("spark.scheduler.mode")) {
      FairShare.install();
    }
    WorkerControl.attach(fleet);
    return Map.of();
  }

  @Override
  public Object receive(Object bytes) throws IOException, ClassNotFoundException {
    Object message = Messages.decode(bytes);
    if (message instanceof Messages.FindSnapshot find) {
      return Messages.encode(SnapshotRegistry.find(find.id()).orElse(null));
    }
    return Messages.encode(Objects.requireNonNull(fleet).answer((Messages.Poll) message));
  }

  @Override
  public void shutdown() {
    WorkerControl.attach(null);
    if (pool != null) {
      pool.close();
    }
  }
}
