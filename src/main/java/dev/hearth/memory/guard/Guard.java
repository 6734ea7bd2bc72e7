package dev.hearth.memory.guard;

import dev.hearth.common.Threads;
import dev.hearth.memory.MemoryErrors;
import dev.hearth.spark.hooks.Checkpoints;
import dev.hearth.spark.hooks.inventory.MemoryHooks;
import io.netty.util.internal.PlatformDependent;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.apache.spark.sql.util.ArrowUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the heap. When it is nearly full, the guard pauses all work and stops queries until there
 * is room again.
 *
 * <p>The JVM cannot tell how much memory a thread holds. So the guard stops the tasks of the
 * likeliest {@link Suspect}, and measures how much that frees. If it is much, their query fails. If
 * it is little, the tasks run again and their user sees no error. Tasks that have called a function
 * never run again, so they are stopped last.
 */
public final class Guard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);
  private static final long POLL_MILLIS = 10;
  private static final long UNWIND_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** Spark cancels a failed request's jobs, which hold its results, a moment after it has ended. */
  private static final long CANCEL_MILLIS = 300;

  private static final int RESERVE_PIECE = 64 << 10;
  private static final long RESERVE = Math.min(Heap.SIZE / 32, 32 << 20);

  private final Heap heap;
  private final Runnable dropCaches;
  private final Workload workload = new Workload();
  private final AtomicLong alarms = new AtomicLong();
  private volatile boolean closed;

  /**
   * Spare heap that is released when the heap is full, so that the server's own threads can go on
   * even after one array has taken all that was free.
   */
  private byte @Nullable [][] reserve;

  /**
   * @param keptBySessions the bytes that sessions keep between their queries
   * @param dropCaches frees what can be made again, before any query is stopped
   */
  public Guard(LongSupplier keptBySessions, Runnable dropCaches) {
    this.heap = new Heap(keptBySessions);
    this.dropCaches = dropCaches;
  }

  public void start() {
    Checkpoints checkpoints = Checkpoints.at(MemoryHooks.checkpoints());
    Threads.startVital(
        "hearth-memory-guard",
        () -> {
          try (checkpoints) {
            // Arrow shares Netty's direct memory, and the network must keep some.
            ArrowUtils.rootAllocator().setLimit(PlatformDependent.maxDirectMemory() / 3 * 2);
            watch(checkpoints);
          }
        });
  }

  public Workload workload() {
    return workload;
  }

  /** How often the guard has paused all work and forced a collection. */
  public long alarms() {
    return alarms.get();
  }

  @Override
  public void close() {
    closed = true;
  }

  private void watch(Checkpoints checkpoints) {
    Runnable check = workload::check;
    boolean armed = false;
    while (!closed) {
      try {
        Thread.sleep(POLL_MILLIS);
        if (Heap.isExhausted()) {
          reserve = null;
        }
        long tenured = heap.tenured();
        workload.observe(tenured);
        if (heap.looksFull()) {
          reserve = null;
          armed = true;
          workload.setPaused(true);
          checkpoints.run(check);
          freeMemory();
        } else if (reserve == null && tenured < 0.7 * Heap.SIZE) {
          reserve = new byte[(int) (RESERVE / RESERVE_PIECE)][RESERVE_PIECE];
        }
        if (armed && !workload.hasStragglers(Long.MAX_VALUE)) {
          checkpoints.run(null);
          armed = false;
        }
      } catch (InterruptedException e) {
        return;
      } catch (OutOfMemoryError e) {
        // Logging would need memory too. The next round starts without the reserve.
        reserve = null;
      } catch (RuntimeException e) {
        LOG.error("A round of the heap's guard failed", e);
      } finally {
        workload.setPaused(false);
      }
    }
  }

  private void freeMemory() throws InterruptedException {
    alarms.incrementAndGet();
    dropCaches.run();
    Optional<HeapReading> reading = heap.collect();
    LOG.debug("The heap looked full: {}", reading);
    while (reading.isPresent() && reading.get().isTight()) {
      List<Suspect> suspects = Suspect.among(workload.running(), reading.get().live());
      Optional<Suspect> next = Suspect.likeliest(suspects);
      // Stopped work that has not ended yet is about to free memory, so stop no more.
      if (next.isEmpty() || workload.hasStragglers(3 * UNWIND_NANOS)) {
        return;
      }
      HeapReading before = reading.get();
      reading =
          next.get().isTasks()
              ? stopAndMeasure(next.get(), before, suspects.size())
              : fail(next.get());
      if (!next.get().canRunAgain()) {
        // This guess has cost a query, so a wrong one must not be followed by another.
        reading = reading.filter(after -> before.live() - after.live() >= Heap.NOTABLE);
      }
    }
  }

  private Optional<HeapReading> stopAndMeasure(Suspect tasks, HeapReading before, int suspects)
      throws InterruptedException {
    Verdict verdict = Verdict.UNCLEAR;
    try {
      boolean ended = stop(tasks);
      Optional<HeapReading> reading = heap.collect();
      if (reading.isEmpty()) {
        return reading;
      }
      HeapReading after = reading.get();
      int attempt = tasks.works().stream().mapToInt(Work::attempt).max().orElseThrow();
      if (!before.convicts(after, suspects, attempt)) {
        verdict = ended ? Verdict.INNOCENT : Verdict.UNCLEAR;
      } else if (tasks.works().stream().allMatch(work -> work.rivalEnded - before.time() < 0)) {
        verdict = Verdict.GUILTY;
      }
      LOG.info(
          "Stopping {} tasks took the heap from {} to {}: {}",
          tasks.works().size(),
          MemoryErrors.size(before.live()),
          MemoryErrors.size(after.live()),
          verdict);
      return reading;
    } finally {
      for (Work work : tasks.works()) {
        work.verdict.complete(verdict);
      }
    }
  }

  private Optional<HeapReading> fail(Suspect threads) throws InterruptedException {
    LOG.info("Stopping a query whose plan, broadcast or result fills the heap");
    stop(threads);
    Thread.sleep(CANCEL_MILLIS);
    return heap.collect();
  }

  /** Stops the suspect's threads, and returns whether all of them ended in time. */
  private static boolean stop(Suspect suspect) throws InterruptedException {
    suspect.works().forEach(Work::stop);
    long deadline = System.nanoTime() + UNWIND_NANOS;
    boolean ended = true;
    for (Work work : suspect.works()) {
      ended &= work.awaitUnwound(deadline);
    }
    return ended;
  }
}
