package dev.hearth.workers;

import dev.hearth.environment.SessionId;
import dev.hearth.hooks.WorkerInternals;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.PythonWorker;
import org.jspecify.annotations.Nullable;

/**
 * A worker as Spark's runners see it. They ask it for its channel and selection key around every
 * wait, which is where it tells them why it was killed.
 */
@SuppressWarnings("serial") // Spark's class is serializable only because it is a Scala case class.
final class PooledWorker extends PythonWorker {
  /** How long a runner gets to read what a dead worker last wrote. */
  private static final Duration LAST_READ = Duration.ofSeconds(5);

  private final PythonProcess python;
  private final Consumer<PooledWorker> onStop;
  private final WorkerRequest.@Nullable Key reuseKey;
  private final @Nullable SessionId session;
  private final Set<String> variableNames;

  private volatile @Nullable TaskContext task;
  private volatile @Nullable Thread reader;
  private volatile @Nullable String killReason;
  private volatile @Nullable Moment killedAt;
  private volatile WorkerState state = WorkerState.IDLE;
  private volatile Moment since = Moment.now();
  private volatile Duration busyBefore = Duration.ZERO;
  private volatile @Nullable String snapshotId;

  /**
   * @param onStop called when a runner is done with the worker and has not released it
   */
  PooledWorker(PythonProcess python, WorkerRequest request, Consumer<PooledWorker> onStop) {
    super(python.link().channel());
    this.python = python;
    this.onStop = onStop;
    this.reuseKey = request.reuseKey();
    this.session = request.session();
    this.variableNames = Set.copyOf(request.environment().variables().keySet());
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

  void beginWork(WorkerRequest request, @Nullable TaskContext owner) {
    refresh();
    task = owner;
    snapshotId = request.snapshot() == null ? null : request.snapshot().id();
    if (owner != null) {
      WorkerInternals.claimMonitoring(this, owner);
    }
    since = Moment.now();
    state = WorkerState.BUSY;
  }

  void endWork() {
    if (state == WorkerState.BUSY) {
      state = WorkerState.IDLE;
      busyBefore = busyBefore.plus(since.elapsed());
      since = Moment.now();
    }
    TaskContext owner = task;
    if (owner != null) {
      WorkerInternals.endMonitoring(this, owner);
    }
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
      killedAt = Moment.now();
    }
    python.kill();
  }

  void close() {
    endWork();
    python.kill();
    super.stop();
  }

  /** Whether a task that has stopped reading early left the worker fit for the next one. */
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
        && Leftovers.discard(super.channel(), key.selector());
  }

  /** An idle worker has nothing to say, so anything on its connection means that it is gone. */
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
   * Whether it is long dead and nothing will hand it back: a task always does, a stream may not.
   */
  boolean isForgotten() {
    Moment killed = killedAt;
    return task == null && killed != null && killed.olderThan(LAST_READ);
  }

  boolean isCoveredBy(Revocation revocation) {
    return revocation.covers(session, variableNames);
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

  /** That of its latest work. */
  @Nullable String snapshotId() {
    return snapshotId;
  }

  /** When it last became busy or idle. */
  Moment since() {
    return since;
  }

  private void checkNotKilled() {
    String reason = killReason;
    if (reason != null) {
      throw Failures.raise(reason);
    }
  }
}
