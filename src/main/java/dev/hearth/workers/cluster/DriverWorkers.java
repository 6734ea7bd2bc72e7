package dev.hearth.workers.cluster;

import dev.hearth.common.SessionId;
import dev.hearth.python.env.DriverEnvironments;
import dev.hearth.python.env.EnvironmentMessage;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.session.snapshot.UploadsSuperseded;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.workers.BaseVariables;
import dev.hearth.workers.ExecutorReport;
import dev.hearth.workers.Revocation;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.WorkerStart;
import dev.hearth.workers.output.ExecutorUpdate;
import dev.hearth.workers.output.WorkerOutput;
import dev.hearth.workers.pool.DataSourceLookup;
import dev.hearth.workers.pool.WorkerHandlers;
import dev.hearth.workers.pool.WorkerPool;
import dev.hearth.workers.process.PythonRuntime;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;

/**
 * Owns the driver's pool, which serves planning and streaming, and all tasks under a local master.
 * The server also sends revocations through it. They apply at once in this JVM, and on an executor
 * at its next poll.
 */
public final class DriverWorkers implements DriverPlugin {
  private final SnapshotRegistry snapshots;
  private final Function<Snapshot, String> credentials;
  private final DriverEnvironments environments;
  private final Consumer<WorkerStart> starts;

  /** Empty until Spark has started. */
  private volatile Optional<ClusterPools> pools = Optional.empty();

  /**
   * @param credentials the token with which a session's foreachBatch and listener workers call back
   * @param starts hears how long each start of a worker took, on any executor
   */
  public DriverWorkers(
      SnapshotRegistry snapshots,
      Function<Snapshot, String> credentials,
      DriverEnvironments environments,
      Consumer<WorkerStart> starts) {
    this.snapshots = snapshots;
    this.credentials = credentials;
    this.environments = environments;
    this.starts = starts;
  }

  @Override
  public Map<String, String> init(SparkContext spark, PluginContext context) {
    SparkConf conf = context.conf();
    WorkerSettings settings = WorkerSettings.from(conf);
    BaseVariables base = BaseVariables.onDriver(conf, System.getenv());
    PythonRuntime runtime = PythonRuntime.of(settings.python(), conf, base);
    WorkerPool pool = new WorkerPool(context.executorID(), settings, runtime, environments, starts);
    pools = Optional.of(new ClusterPools(pool));
    Hooks.install(
        new WorkerHandlers(pool, spark::getLocalProperty, snapshots::find, credentials).handlers());
    Hooks.install(DataSourceLookup.handlers(spark, settings.python()));
    return Map.of();
  }

  @Override
  public Object receive(Object bytes) throws IOException, ClassNotFoundException {
    Object message = ExecutorMessages.decode(bytes);
    if (message instanceof ExecutorMessages.Poll poll) {
      poll.starts().forEach(starts);
      return ExecutorMessages.encode(pools.orElseThrow().answer(poll));
    }
    if (message instanceof ExecutorUpdate update) {
      output().relay(update);
      return ExecutorMessages.encode(null);
    }

    if (message instanceof EnvironmentMessage question) {
      return ExecutorMessages.encode(environments.answer(question));
    }
    String id = ((ExecutorMessages.FindSnapshot) Objects.requireNonNull(message)).id();
    return ExecutorMessages.encode(snapshots.find(id).orElse(null));
  }

  @Override
  public void shutdown() {
    Optional<ClusterPools> stopping = pools;
    pools = Optional.empty();
    stopping.ifPresent(one -> one.local().close());
  }

  /** Ends every process that serves the session, busy or not. */
  public void sessionClosed(SessionId session) {
    pools.ifPresent(all -> all.revoke(Revocation.close(session)));
  }

  /**
   * Stops the processes that hold one of these variables, secrets or folders: idle ones now, and
   * busy ones when their work ends.
   */
  public void removed(SessionId session, Set<String> names) {
    pools.ifPresent(
        all -> all.revoke(Revocation.removal(session, names, snapshots.inUseBy(session))));
  }

  /** Stops the processes that have loaded these uploads, and removes each JVM's copies. */
  public void uploadsSuperseded(UploadsSuperseded uploads) {
    pools.ifPresent(all -> all.revoke(Revocation.of(uploads)));
  }

  /** The driver's pool, and then each remote executor's as it last reported. */
  public List<ExecutorReport> reports() {
    return pools.map(ClusterPools::reports).orElse(List.of());
  }

  /** What the driver's workers print. It exists once Spark has started. */
  public WorkerOutput output() {
    return pool().orElseThrow().output();
  }

  Optional<WorkerPool> pool() {
    return pools.map(ClusterPools::local);
  }
}
