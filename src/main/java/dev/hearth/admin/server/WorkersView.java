package dev.hearth.admin.server;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.hearth.common.SessionId;
import dev.hearth.workers.ExecutorReport;
import dev.hearth.workers.ForkServerReport;
import dev.hearth.workers.WorkerReport;
import java.util.List;
import java.util.Locale;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The Python workers of each executor, as it last reported them. */
@Schema(name = "Workers")
public record WorkersView(List<Executor> executors) {
  public WorkersView {
    executors = List.copyOf(executors);
  }

  static WorkersView of(List<ExecutorReport> reports) {
    return new WorkersView(reports.stream().map(Executor::of).toList());
  }

  /** One executor's pool. */
  public record Executor(
      String executorId,
      @Schema(description = "Workers forked from a process that had imported PySpark.")
          long warmStarts,
      @Schema(description = "Workers that had to wait for a new interpreter.") long coldStarts,
      @Schema(description = "Idle workers that were stopped for the cap or the idle time.")
          long evictions,
      List<Worker> workers,
      List<ForkServerView> forkServers) {
    public Executor {
      workers = List.copyOf(workers);
      forkServers = List.copyOf(forkServers);
    }

    private static Executor of(ExecutorReport report) {
      return new Executor(
          report.executorId(),
          report.warmStarts(),
          report.coldStarts(),
          report.evictions(),
          report.workers().stream().filter(Worker::isListed).map(Worker::of).toList(),
          report.forkServers().stream().map(ForkServerView::of).toList());
    }
  }

  /** A process that imports modules once, and from which workers are forked. */
  @Schema(name = "ForkServer")
  public record ForkServerView(
      @Schema(description = "Those whose variables or modules it holds. Empty if it is shared.")
          List<SessionId> sessions,
      long pid,
      @Schema(description = "Resident memory, without its workers' own.") long memoryBytes) {
    public ForkServerView {
      sessions = List.copyOf(sessions);
    }

    private static ForkServerView of(ForkServerReport report) {
      return new ForkServerView(
          report.sessions().stream().filter(session -> !session.isInternal()).toList(),
          report.pid(),
          report.memoryBytes());
    }
  }

  /** Both ids are null if the worker serves no session. */
  @Schema(requiredProperties = {"pid", "state", "memoryBytes", "busyMillis"})
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Worker(
      @Nullable String userId,
      @Nullable String sessionId,
      long pid,
      @Schema(description = "busy or idle. Later versions may add states.") String state,
      @Schema(
              description =
                  "Resident memory, with its child processes' and the pages that workers share.")
          long memoryBytes,
      @Schema(description = "The sum over its life.") long busyMillis) {
    private static boolean isListed(WorkerReport report) {
      SessionId session = report.session();
      return session == null || !session.isInternal();
    }

    private static Worker of(WorkerReport report) {
      SessionId session = report.session();
      return new Worker(
          session == null ? null : session.userId(),
          session == null ? null : session.sessionId(),
          report.pid(),
          report.state().name().toLowerCase(Locale.ROOT),
          report.memoryBytes(),
          report.busyTime().toMillis());
    }
  }
}
