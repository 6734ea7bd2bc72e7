package dev.hearth.workers.pool;

import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import dev.hearth.python.provision.WorkerFiles;
import dev.hearth.spark.hooks.inventory.WorkerHooks;
import dev.hearth.workers.Failures;
import dev.hearth.workers.Revocation;
import dev.hearth.workers.WorkerReport;
import dev.hearth.workers.WorkerRequest;
import dev.hearth.workers.WorkerState;
import dev.hearth.workers.caps.WorkerPermits;
import dev.hearth.workers.process.PythonProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.PythonRunner$;
import org.apache.spark.api.python.PythonWorker;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * A pooled worker, in the type that Spark's runners expect. A runner fetches the channel and the
 * selection key around every wait, so those getters throw the reason when the worker has been
 * killed.
 */
@SuppressWarnings("serial") // Spark's class is serializable only because it is a Scala case class.
final class PooledWorker extends PythonWorker {
  /** How long a runner gets to read what a dead worker last wrote. */
  private static final Duration LAST_READ = Duration.ofSeconds(5);

  private final PythonProcess python;
  private final Consumer<PooledWorker> onStop;
  private final WorkerRequest.@Nullable Key reuseKey;
  private final @Nullable SessionId session;
  private final Set<String> revocable;
  private final String uploadsVersion;
  private final WorkerFiles files;

  private volatile @Nullable TaskContext task;
  private volatile WorkerPermits.@Nullable Permit permit;
  private volatile @Nullable Thread reader;
  private volatile @Nullable String killReason;
  private volatile @Nullable Stopwatch killedAt;
  private volatile WorkerState state = WorkerState.IDLE;
  private volatile Stopwatch since = Stopwatch.start();
  private volatile Duration busyBefore = Duration.ZERO;
  private volatile @Nullable String snapshotId;

  /**
   * @param onStop called when a runner is done with the worker and has not released it
   */
  PooledWorker(
      PythonProcess python,
      WorkerRequest request,
      WorkerFiles files,
      Consumer<PooledWorker> onStop) {
    super(python.link().channel());
    this.python = python;
    this.onStop = onStop;
    this.reuseKey = request.reuseKey();
    this.session = request.session();
    this.revocable = Set.copyOf(request.spec().revocable());
    this.uploadsVersion = request.spec().uploads().version();
    this.files = files;
  }

  @Override
  public SelectionKey selectionKey() {
    if (state == WorkerState.BUSY) {
      reader = Thread.currentThread();
      Failures.checkInterrupt(task);
      checkNotKilled();
    }
    return super.selectionKey();
  }

  @Override
  public SocketChannel channel() {
    if (state == WorkerState.BUSY) {
      checkNotKilled();
    }
    return super.channel();
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // The pool has a lock of its own.
  public void stop() {
    onStop.accept(this);
  }

  @Override
  public boolean equals(Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }

  @Override
  public String toString() {
    return "Python worker " + process().pid() + " of " + (session == null ? "the server" : session);
  }

  void beginWork(WorkerRequest request, @Nullable TaskContext owner, WorkerPermits.Permit taken) {
    permit = taken;
    refresh();
    task = owner;
    snapshotId = request.snapshot() == null ? null : request.snapshot().id();
    if (owner != null) {
      monitoredTasks().add(new Tuple2<>(this, owner.taskAttemptId()));
    }
    since = Stopwatch.start();
    state = WorkerState.BUSY;
  }

  void endWork() {
    if (state == WorkerState.BUSY) {
      state = WorkerState.IDLE;
      busyBefore = busyBefore.plus(since.elapsed());
      since = Stopwatch.start();
    }
    TaskContext owner = task;
    if (owner != null) {
      monitoredTasks().remove(new Tuple2<PythonWorker, Object>(this, owner.taskAttemptId()));
    }
    WorkerPermits.Permit held = permit;
    if (held != null) {
      held.close();
    }
    permit = null;
    task = null;
    reader = null;
  }

  /**
   * Kills the process of a busy worker. Its runner then fails with this reason, if there is one.
   */
  void kill(@Nullable String reason) {
    if (killReason == null) {
      killReason = reason;
    }
    if (killedAt == null) {
      killedAt = Stopwatch.start();
    }
    python.kill();
  }

  void close() {
    endWork();
    python.kill();
    files.close();
    super.stop();
  }

  /**
   * Discards the output that a task left unread, and returns whether the worker can then be reused.
   */
  boolean recover() {
    TaskContext owner = task;
    SelectionKey key = super.selectionKey();
    boolean sentAllInput =
        key != null && key.isValid() && key.interestOps() == SelectionKey.OP_READ;
    return reuseKey != null
        && owner != null
        && !owner.isInterrupted()
        && !owner.isFailed()
        && Thread.currentThread().equals(reader)
        && sentAllInput
        && OutputDrainer.discard(super.channel(), key.selector());
  }

  /**
   * An idle worker sends nothing, so anything to read on its connection means that it has failed.
   */
  boolean isSound() {
    try {
      return !wasKilled() && super.channel().read(ByteBuffer.allocate(1)) == 0;
    } catch (IOException e) {
      return false;
    }
  }

  boolean isInterrupted() {
    TaskContext owner = task;
    return owner != null && owner.isInterrupted();
  }

  boolean wasKilled() {
    return killedAt != null;
  }

  /**
   * Whether it was killed a while ago and no task will hand it back. A stream may never return its
   * worker.
   */
  boolean isForgotten() {
    Stopwatch killed = killedAt;
    return task == null && killed != null && killed.hasRun(LAST_READ);
  }

  boolean isCoveredBy(Revocation revocation) {
    return revocation.covers(session, revocable, uploadsVersion);
  }

  WorkerReport report(long memoryBytes) {
    WorkerState now = state;
    Duration busy = now == WorkerState.BUSY ? busyBefore.plus(since.elapsed()) : busyBefore;
    return new WorkerReport(session, process().pid(), now, memoryBytes, busy);
  }

  ProcessHandle process() {
    return python.handle();
  }

  WorkerRequest.@Nullable Key reuseKey() {
    return reuseKey;
  }

  @Nullable SessionId session() {
    return session;
  }

  String user() {
    return session == null ? "" : session.userId();
  }

  boolean isIdle() {
    return state == WorkerState.IDLE;
  }

  /** The id of the snapshot that it served last. */
  @Nullable String snapshotId() {
    return snapshotId;
  }

  /** When it last became busy or idle. */
  Stopwatch since() {
    return since;
  }

  /**
   * Spark starts a thread for each task to kill its worker on an interrupt, unless the pair is
   * already in this set. The pool watches for interrupts itself.
   */
  private static Set<Tuple2<PythonWorker, Object>> monitoredTasks() {
    return WorkerHooks.MONITORED_TASKS.call(PythonRunner$.MODULE$);
  }

  private void checkNotKilled() {
    String reason = killReason;
    if (reason != null) {
      throw Failures.raise(reason);
    }
  }
}
