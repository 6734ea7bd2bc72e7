package dev.hearth.workers.cluster;

import dev.hearth.common.Stopwatch;
import dev.hearth.workers.ExecutorReport;
import dev.hearth.workers.Revocation;
import dev.hearth.workers.pool.WorkerPool;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The driver's view of all pools: its own, and those of the executors that poll it. */
public final class ClusterPools {
  private static final Duration REPORT_LIFE = Duration.ofSeconds(10);

  /** Longer than Spark's heartbeat timeout, so that no live executor misses a revocation. */
  private static final Duration REVOCATION_LIFE = Duration.ofMinutes(5);

  private record Heard(ExecutorReport report, Stopwatch at) {}

  private record Logged(long number, Revocation revocation, Stopwatch at) {}

  private final WorkerPool local;
  private final Map<String, Heard> remote = new TreeMap<>();
  private final Deque<Logged> log = new ArrayDeque<>();
  private long lastNumber;

  public ClusterPools(WorkerPool local) {
    this.local = local;
  }

  WorkerPool local() {
    return local;
  }

  public void revoke(Revocation revocation) {
    local.revoke(revocation);
    synchronized (this) {
      forgetOld();
      log.add(new Logged(++lastNumber, revocation, Stopwatch.start()));
    }
  }

  public synchronized ExecutorMessages.Revocations answer(ExecutorMessages.Poll poll) {
    forgetOld();
    remote.put(poll.report().executorId(), new Heard(poll.report(), Stopwatch.start()));

    return new ExecutorMessages.Revocations(
        log.stream().filter(one -> one.number() > poll.cursor()).map(Logged::revocation).toList(),
        lastNumber);
  }

  public List<ExecutorReport> reports() {
    List<ExecutorReport> reports = new ArrayList<>(List.of(local.report()));
    synchronized (this) {
      forgetOld();
      remote.values().forEach(heard -> reports.add(heard.report()));
    }
    return reports;
  }

  private void forgetOld() {
    remote.values().removeIf(heard -> heard.at().hasRun(REPORT_LIFE));
    while (!log.isEmpty() && log.peek().at().hasRun(REVOCATION_LIFE)) {
      log.remove();
    }
  }
}
