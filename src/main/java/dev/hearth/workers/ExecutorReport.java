package dev.hearth.workers;

import java.io.Serializable;
import java.util.List;

/**
 * The state of one JVM's worker pool. The driver's has the id "driver", and is the only pool under
 * a local master.
 *
 * @param evictions how many idle workers were stopped because of a cap or the idle timeout
 */
public record ExecutorReport(
    String executorId,
    long warmStarts,
    long coldStarts,
    long evictions,
    List<ForkServerReport> forkServers,
    List<WorkerReport> workers)
    implements Serializable {
  public ExecutorReport {
    forkServers = List.copyOf(forkServers);
    workers = List.copyOf(workers);
  }
}
