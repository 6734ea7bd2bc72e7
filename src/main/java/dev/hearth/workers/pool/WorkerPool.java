package dev.hearth.workers.pool;

import dev.hearth.common.Repeater;
import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import dev.hearth.python.env.PythonEnvironments;
import dev.hearth.python.provision.UploadFolders;
import dev.hearth.python.provision.WorkerFiles;
import dev.hearth.workers.ExecutorReport;
import dev.hearth.workers.Failures;
import dev.hearth.workers.ForkServerReport;
import dev.hearth.workers.Revocation;
import dev.hearth.workers.StartPath;
import dev.hearth.workers.WorkerReport;
import dev.hearth.workers.WorkerRequest;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.WorkerStart;
import dev.hearth.workers.caps.MachineMemory;
import dev.hearth.workers.caps.ResidentMemory;
import dev.hearth.workers.caps.WorkerPermits;
import dev.hearth.workers.fork.WorkerStarter;
import dev.hearth.workers.output.WorkerOutput;
import dev.hearth.workers.process.PythonRuntime;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * All Python workers of one JVM. The lock guards only lists and counters. It is never held while
 * waiting for Python, so one session's slow start delays no other.
 */
public final class WorkerPool implements AutoCloseable {

  private static final Duration PATROL_PAUSE = Duration.ofMillis(200);
  private static final String SESSION_CLOSED = "The Python worker's session was closed.";

  private final String executorId;
  private final WorkerSettings settings;
  private final PythonRuntime runtime;
  private final WorkerSupply supply;
  private final Consumer<WorkerStart> startListener;
  private final RecentRevocations recent = new RecentRevocations();
  private final Repeater patrol;
  private final MemoryMonitor memoryMonitor;
  private final WorkerPermits permits;

  private final Set<PooledWorker> busy = new HashSet<>();
  private final IdleWorkers idle;
  private long warmStarts;
  private long coldStarts;
  private long evictions;

  public WorkerPool(
      String executorId,
      WorkerSettings settings,
      PythonRuntime runtime,
      PythonEnvironments environments,
      Consumer<WorkerStart> startListener) {
    this(
        executorId,
        settings,
        runtime,
        environments,
        new MachineMemory(Path.of("/"), settings.minFreeMemoryBytes()),
        startListener);
  }

  WorkerPool(
      String executorId,
      WorkerSettings settings,
      PythonRuntime runtime,
      PythonEnvironments environments,
      MachineMemory machine,
      Consumer<WorkerStart> startListener) {
    this.executorId = executorId;
    this.settings = settings;
    this.runtime = runtime;
    this.supply = new WorkerSupply(settings, runtime, environments);
    this.startListener = startListener;
    this.idle = new IdleWorkers(settings.idleCap());
    this.permits = new WorkerPermits(settings.maxCount());
    this.memoryMonitor = new MemoryMonitor(settings.maxMemoryBytes(), machine, this::workers);
    this.patrol = new Repeater("hearth-worker-patrol", PATROL_PAUSE, this::patrol);
  }

  /**
   * Takes a matching idle worker without waiting, or returns null. The caller must release, destroy
   * or stop it.
   */
  synchronized @Nullable PooledWorker reuse(WorkerRequest request, @Nullable TaskContext task) {
    WorkerPermits.Permit permit = permits.tryTake(claim(request, task));
    if (permit == null) {
      return null;
    }
    PooledWorker worker = takeIdle(request, task, permit);
    if (worker == null) {
      permit.close();
    }
    return worker;
  }

  /** Like {@link #reuse}, but waits for a permit, and starts a worker if none is idle. */
  PooledWorker start(WorkerRequest request, @Nullable TaskContext task) {
    Stopwatch asked = Stopwatch.start();
    Runnable cancellation =
        () -> {
          Failures.checkInterrupt(task);
          if (recent.closedAfter(request.session(), asked)) {
            throw Failures.raise(SESSION_CLOSED);
          }
        };
    // This comes before the permit, so that no permit is held while packages are being installed.
    WorkerFiles files = supply.provide(request);
    PooledWorker started = null;
    try {
      WorkerPermits.Permit permit = permits.take(claim(request, task), cancellation);
      PooledWorker reused = takeIdle(request, task, permit);
      if (reused != null) {
        return reused;
      }
      try {
        trimIdle();
        started = startNew(request, files, task, permit, cancellation);
        return started;
      } finally {
        if (started == null) {
          permit.close();
        }
      }
    } catch (IOException e) {
      throw Failures.raise("The Python worker could not start: " + e.getMessage());
    } finally {
      if (started == null) {
        files.close();
      }
    }
  }

  public WorkerOutput output() {
    return runtime.output();
  }

  UploadFolders folders() {
    return supply.folders();
  }

  PythonRuntime runtime() {
    return runtime;
  }

  /** Keeps the shared fork server running, or brings it back. */
  public void noteActivity() {
    supply.servers().noteActivity();
  }

  /** Takes back a worker that has finished its work cleanly. */
  synchronized void release(PooledWorker worker) {
    if (!busy.remove(worker)) {
      return;
    }
    worker.endWork();
    // Replace the spare only after the task has ended, so that the fork does not slow it down.
    supply.forkSparesSoon();
    if (worker.reuseKey() == null
        || worker.wasKilled()
        || recent.isClosed(worker.session())
        || recent.isOutdated(worker)) {
      worker.close();
    } else {
      idle.add(worker);
      trimIdle();
    }
  }

  synchronized void destroy(PooledWorker worker) {
    if (busy.remove(worker)) {
      worker.close();
    }
  }

  public void revoke(Revocation revocation) {
    synchronized (this) {
      if (revocation.closed()) {
        recent.sessionClosed(revocation.session());
      }
      revocation.snapshots().forEach(id -> recent.outdate(id, revocation.session()));
      idle.removeIf(worker -> worker.isCoveredBy(revocation)).forEach(PooledWorker::close);
      for (PooledWorker worker : busy) {
        if (worker.isCoveredBy(revocation)) {
          recent.outdate(worker.snapshotId(), revocation.session());
          if (revocation.closed()) {
            worker.kill(SESSION_CLOSED);
          }
        }
      }
    }
    supply.revoke(revocation);
  }

  public ExecutorReport report() {
    List<PooledWorker> workers = workers();
    Map<Long, Long> memory =
        ResidentMemory.of(workers.stream().map(worker -> worker.process().pid()).toList());
    List<WorkerReport> reports =
        workers.stream()
            .filter(worker -> memory.containsKey(worker.process().pid()))
            .map(worker -> worker.report(memory.getOrDefault(worker.process().pid(), 0L)))
            .sorted(Comparator.comparingLong(WorkerReport::pid))
            .toList();
    List<ForkServerReport> forkServers = supply.servers().reports();
    synchronized (this) {
      return new ExecutorReport(
          executorId, warmStarts, coldStarts, evictions, forkServers, reports);
    }
  }

  @Override
  public void close() {
    patrol.close();
    memoryMonitor.close();
    supply.close();
    synchronized (this) {
      idle.removeIf(worker -> true).forEach(PooledWorker::close);
    }
    runtime.close();
  }

  private static WorkerPermits.Claim claim(WorkerRequest request, @Nullable TaskContext task) {
    return new WorkerPermits.Claim(
        request.user(),
        task == null ? null : task.taskAttemptId(),
        request.streaming() || task instanceof BarrierTaskContext);
  }

  private synchronized @Nullable PooledWorker takeIdle(
      WorkerRequest request, @Nullable TaskContext task, WorkerPermits.Permit permit) {
    WorkerRequest.Key key = request.reuseKey();
    for (PooledWorker worker = idle.take(key); worker != null; worker = idle.take(key)) {
      if (worker.isSound()) {
        worker.beginWork(request, task, permit);
        busy.add(worker);
        return worker;
      }
      worker.close();
    }
    return null;
  }

  private synchronized void trimIdle() {
    idle.trim(permits.free()).forEach(this::evict);
  }

  private PooledWorker startNew(
      WorkerRequest request,
      WorkerFiles files,
      @Nullable TaskContext task,
      WorkerPermits.Permit permit,
      Runnable cancellation)
      throws IOException {
    Stopwatch asked = Stopwatch.start();
    WorkerStarter.Started started = supply.start(request, files, cancellation);
    PooledWorker worker = new PooledWorker(started.process(), request, files, this::abandoned);
    try {
      worker.channel().configureBlocking(request.streaming());
      admit(worker, request, task, permit, started.path(), cancellation);
    } catch (Exception e) {
      worker.close();
      throw e;
    }
    SessionId session = request.session();
    if (session == null || !session.isInternal()) {
      startListener.accept(new WorkerStart(started.path(), asked.elapsed()));
    }
    return worker;
  }

  private synchronized void admit(
      PooledWorker worker,
      WorkerRequest request,
      @Nullable TaskContext task,
      WorkerPermits.Permit permit,
      StartPath path,
      Runnable cancellation) {
    // Checked under the lock, so that a session's close either cancels this start or finds the
    // worker in the busy set.
    cancellation.run();
    worker.beginWork(request, task, permit);
    busy.add(worker);
    if (path == StartPath.WARM) {
      warmStarts++;
    } else {
      coldStarts++;
    }
  }

  private void abandoned(PooledWorker worker) {
    if (worker.recover()) {
      release(worker);
    } else {
      destroy(worker);
    }
  }

  private void evict(PooledWorker worker) {
    evictions++;
    worker.close();
  }

  private void patrol() throws IOException {
    synchronized (this) {
      idle.removeIf(worker -> worker.since().hasRun(settings.idleTime())).forEach(this::evict);
      idle.removeIf(worker -> !worker.isSound() || !worker.process().isAlive())
          .forEach(PooledWorker::close);
      for (PooledWorker worker : List.copyOf(busy)) {
        if (worker.isForgotten()) {
          destroy(worker);
        } else if (worker.isInterrupted() || !worker.process().isAlive()) {
          // A dead worker's children may hold its connection open, so that its task waits for ever.
          worker.kill(null);
        }
      }
      recent.expire();
    }
    recent.closedSessions().forEach(session -> supply.revoke(Revocation.close(session)));
    supply.servers().maintain();
    runtime.maintain();
  }

  private synchronized List<PooledWorker> workers() {
    return Stream.concat(busy.stream(), idle.all().stream()).toList();
  }
}
