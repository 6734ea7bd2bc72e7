package dev.hearth.memory.guard;

import com.sun.management.ThreadMXBean;
import dev.hearth.spark.FunctionCalls;
import java.lang.management.ManagementFactory;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** One thread's work for one query. The guard measures what it allocates, and can stop it. */
public final class Work {
  /** The kinds of thread. Only a task can be retried, since a request may have had effects. */
  public enum Kind {
    TASK,
    /** The driver's thread that plans a request and sends its result. */
    REQUEST,
    /** A pooled thread of the driver that builds a broadcast, which the request then holds. */
    HELPER,
    /** A pooled thread of the driver that receives a task's result. */
    FETCH
  }

  /** The local property that names a request's query. Spark hands it on to tasks and helpers. */
  public static final String QUERY_PROPERTY = "hearth.memory.query";

  public static final String STOP_REASON = "Stopped to free memory";

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** What a stopped thread may allocate as it cleans up, before it gets the error again. */
  private static final long CLEANUP_BYTES = 4 << 20;

  final String query;
  final Kind kind;
  final long began = System.nanoTime();
  final CompletableFuture<Verdict> verdict = new CompletableFuture<>();

  /** The least that the tenured pool has held since the work began. */
  volatile long lowWater;

  /**
   * When another query's work that had allocated much last ended. Memory freed around that time may
   * have been the other query's.
   */
  volatile long rivalEnded = began;

  private final Thread thread = Thread.currentThread();
  private final @Nullable TaskContext task = TaskContext.get();
  private final AtomicLong offset = new AtomicLong(-THREADS.getCurrentThreadAllocatedBytes());
  private final CountDownLatch unwound = new CountDownLatch(1);
  private volatile boolean stopped;
  private volatile long stoppedAt;
  private long nextError;

  Work(String query, Kind kind, long tenured) {
    this.query = query;
    this.kind = kind;
    this.lowWater = tenured;
  }

  /** Reads the query's id from Spark's local properties. Empty for work outside a request. */
  public static String queryOf(UnaryOperator<@Nullable String> property) {
    return Objects.requireNonNullElse(property.apply(QUERY_PROPERTY), "");
  }

  /** The most that it can hold: all that it has allocated or been handed, and not passed on. */
  @SuppressWarnings("deprecation") // Java 17 has no threadId().
  long allocated() {
    return Math.max(0, THREADS.getThreadAllocatedBytes(thread.getId()) + offset.get());
  }

  /** Adds what other threads have allocated for it, or takes off what it has passed on. */
  public void adjust(long bytes) {
    offset.addAndGet(bytes);
  }

  int attempt() {
    return task == null ? 0 : task.attemptNumber();
  }

  /** Whether it is a task that has had no effect which a second run would repeat. */
  boolean canRunAgain() {
    return task != null && !FunctionCalls.madeBy(task);
  }

  public boolean isStopped() {
    return stopped;
  }

  /** Interrupts the thread if it waits. A busy thread stops at its next checkpoint. */
  synchronized void stop() {
    if (unwound.getCount() == 0) {
      return;
    }
    if (task != null) {
      task.markInterrupted(STOP_REASON);
    }
    stoppedAt = System.nanoTime();
    stopped = true;
    if (task == null ? kind == Kind.REQUEST : task.interruptible()) {
      thread.interrupt();
    }
  }

  /**
   * Called by the thread once it has left the query's code, so that its objects are garbage. It is
   * not interrupted after this.
   */
  synchronized void unwind() {
    unwound.countDown();
    if (stopped) {
      Thread.interrupted();
    }
  }

  public boolean isRequest() {
    return kind == Kind.REQUEST;
  }

  /** Whether the checkpoint that the thread has reached should throw, in order to stop it. */
  boolean shouldThrow() {
    if (!stopped || THREADS.getCurrentThreadAllocatedBytes() < nextError) {
      return false;
    }
    nextError = THREADS.getCurrentThreadAllocatedBytes() + CLEANUP_BYTES;
    return true;
  }

  /** Whether it still runs, though it was told to stop at most this long ago. */
  boolean isStopping(long nanos) {
    return stopped && !isUnwound() && System.nanoTime() - stoppedAt <= nanos;
  }

  boolean isUnwound() {
    return unwound.getCount() == 0;
  }

  boolean awaitUnwound(long deadlineNanos) throws InterruptedException {
    return unwound.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
  }
}
