package dev.hearth.workers;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The driver's view of all pools: its own, and those of the executors that poll it. */
final class Fleet {
  private static final Duration REPORT_LIFE = Duration.ofSeconds(10);

  /** Longer than Spark lets an executor stay silent. */
  private static final Duration REVOCATION_LIFE = Duration.ofMinutes(5);

  private record Heard(ExecutorReport report, Moment at) {}

  private record Logged(long number, Revocation revocation, Moment at) {}

  private final WorkerPool local;
  private final Map<String, Heard> remote = new TreeMap<>();
  private final Deque<Logged> log = new ArrayDeque<>();
  private long lastNumber;

  Fleet(WorkerPool local) {
    this.local = local;
  }

  void revoke(Revocation revocation) {
    local.revoke(revocation);
    synchronized (this) {
      forgetOld();
      log.add(new Logged(++lastNumber, revocation, Moment.now()));
    }
  }

  synchronized Messages.News answer(Messages.Poll poll) {
    forgetOld();
    remote.put(poll.report().executorId(), new Heard(poll.report(), Moment.now()));
    poll.starts().forEach(WorkerControl::started);
    return new Messages.News(
        log.stream().filter(one -> one.number() > poll.cursor()).map(Logged::revocation).toList(),
        lastNumber);
  }

  List<ExecutorReport> reports() {
    List<ExecutorReport> reports = new ArrayList<>(List.of(local.report()));
    synchronized (this) {
      forgetOld();
      remote.values().forEach(heard -> reports.add(heard.report()));
    }
    return reports;
  }

  private void forgetOld() {
    remote.values().removeIf(heard -> heard.at().olderThan(REPORT_LIFE));
    while (!log.isEmpty() && log.peek().at().olderThan(REVOCATION_LIFE)) {
      log.remove();
    }
  }
}
