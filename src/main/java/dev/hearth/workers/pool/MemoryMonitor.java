package dev.hearth.workers.pool;

import dev.hearth.common.Repeater;
import dev.hearth.common.Stopwatch;
import dev.hearth.workers.caps.MachineMemory;
import dev.hearth.workers.caps.ResidentMemory;
import dev.hearth.workers.caps.WorkerMemory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Kills a worker that exceeds its memory cap, or that is about to exhaust the machine or container.
 * The kernel's OOM killer would handle the second case, but on Kubernetes it kills the whole
 * container.
 */
final class MemoryMonitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryMonitor.class);
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(10);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(200);
  private static final Duration TIME_TO_KILL = Duration.ofMillis(100);

  /**
   * An upper bound on how fast workers can allocate, so that the free memory cannot run out between
   * two checks.
   */
  private static final long GROWTH_BYTES_PER_MILLI = 8 << 20;

  /** A lower bound on how fast the kernel frees a killed process's memory. */
  private static final long RELEASE_BYTES_PER_MILLI = 4 << 20;

  private final long capBytes;
  private final MachineMemory machine;
  private final Supplier<List<PooledWorker>> workers;
  private final Repeater rounds;
  private Stopwatch lastSlowRound = Stopwatch.start();

  /**
   * @param capBytes 0 for no cap
   */
  MemoryMonitor(long capBytes, MachineMemory machine, Supplier<List<PooledWorker>> workers) {
    this.capBytes = capBytes;
    this.machine = machine;
    this.workers = workers;
    this.rounds = new Repeater("hearth-worker-memory", SHORTEST_PAUSE, this::round);
  }

  @Override
  public void close() {
    rounds.close();
  }

  private void round() throws InterruptedException {
    if (lastSlowRound.hasRun(LONGEST_PAUSE)) {
      lastSlowRound = Stopwatch.start();

      enforceCap();
    }
    long headroom = machine.headroomBytes();
    if (headroom >= 0) {
      Thread.sleep(Math.min(headroom / GROWTH_BYTES_PER_MILLI, LONGEST_PAUSE.toMillis()));
    } else {
      relieveShortage();
    }
  }

  private void enforceCap() {
    if (capBytes > 0) {
      String cap = "the cap hearth.workers.max-memory is %d MiB".formatted(capBytes >> 20);
      usingMoreThan(capBytes).forEach(memory -> kill(memory, cap, "raise the cap"));
    }
  }

  private void relieveShortage() throws InterruptedException {
    String cause =
        "the machine or container was running out of memory (hearth.workers.min-free-memory)";
    Duration wait = TIME_TO_KILL;
    for (var victim : WorkerMemory.victimsAmong(usingMoreThan(WorkerMemory.ORDINARY_BYTES))) {
      kill(victim, cause, "give it more memory");
      wait = wait.plusMillis(victim.bytes() / RELEASE_BYTES_PER_MILLI);
    }
    Stopwatch since = Stopwatch.start();
    while (machine.headroomBytes() < 0 && !since.hasRun(wait)) {
      Thread.sleep(SHORTEST_PAUSE.toMillis());
    }
  }

  private List<WorkerMemory<PooledWorker>> usingMoreThan(long bytes) {
    Map<Long, PooledWorker> living = new HashMap<>();
    workers.get().stream()
        .filter(worker -> !worker.wasKilled())
        .forEach(worker -> living.put(worker.process().pid(), worker));
    List<WorkerMemory<PooledWorker>> large = new ArrayList<>();
    ResidentMemory.above(bytes, living.keySet())
        .forEach(
            (pid, held) -> {
              PooledWorker worker = Objects.requireNonNull(living.get(pid));
              large.add(new WorkerMemory<>(worker, worker.user(), worker.isIdle(), held));
            });
    return large;
  }

  private static void kill(WorkerMemory<PooledWorker> memory, String cause, String remedy) {
    String why = "it held %d MiB, and %s".formatted(memory.bytes() >> 20, cause);
    String advice = "Use smaller batches or groups, or " + remedy;
    LOG.warn("Killed {}: {}", memory.worker(), why);
    memory.worker().kill("The Python worker was killed: %s. %s.".formatted(why, advice));
  }
}
