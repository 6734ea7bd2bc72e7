package dev.hearth.workers;

import java.io.Serializable;
import java.util.List;

/**
 * The pool of one JVM. The driver's has the id "driver", and under a local master is the only one.
 *
 * @param evictions idle workers that were stopped for the cap or for the idle time
 * @param forkServers the preloading processes that run now
 */
public record ExecutorReport(
    String executorId,
    long warmStarts,
    long coldStarts,
    long evictions,
    int forkServers,
    List<WorkerReport> workers)
    implements Serializable {
  public ExecutorReport {
    workers = List.copyOf(workers);
  }
}
