package dev.hearth.admin.grpc;

import com.google.protobuf.util.Timestamps;
import dev.hearth.admin.server.IdentityView;
import dev.hearth.admin.server.ServerAdministration.DataFolder;
import dev.hearth.admin.server.StatusView;
import dev.hearth.admin.server.WorkersView;
import dev.hearth.admin.sessions.EnvironmentView;
import dev.hearth.admin.sessions.SessionPage;
import dev.hearth.admin.v1.GetDataFolderResponse;
import dev.hearth.admin.v1.GetEnvironmentResponse;
import dev.hearth.admin.v1.GetIdentityResponse;
import dev.hearth.admin.v1.GetStatusResponse;
import dev.hearth.admin.v1.ListSessionsResponse;
import dev.hearth.admin.v1.ListWorkersResponse;
import dev.hearth.admin.v1.Problem;
import dev.hearth.admin.v1.Variable;
import dev.hearth.admin.v1.Worker;

/** The service's answers as protocol buffers. */
final class Responses {
  private Responses() {}

  static ListSessionsResponse of(SessionPage page) {
    ListSessionsResponse.Builder response = ListSessionsResponse.newBuilder();
    for (SessionPage.Session session : page.sessions()) {
      response
          .addSessionsBuilder()
          .setUserId(session.userId())
          .setSessionId(session.sessionId())
          .setStartTime(Timestamps.fromMillis(session.startTime().toEpochMilli()))
          .setLastAccessTime(Timestamps.fromMillis(session.lastAccessTime().toEpochMilli()))
          .setRunningOperations(session.runningOperations())
          .setVariableCount(session.variableCount())
          .setTotalSizeBytes(session.totalSizeBytes())
          .setValid(session.valid())
          .setRetainedCount(session.retainedCount())
          .setStored(session.stored());
    }
    return response.setNextPageToken(page.nextPageToken()).setTotalSize(page.totalSize()).build();
  }

  static GetEnvironmentResponse of(EnvironmentView view) {
    return GetEnvironmentResponse.newBuilder()
        .addAllVariables(view.variables().stream().map(Responses::variable).toList())
        .setTotalSizeBytes(view.totalSizeBytes())
        .setValid(view.valid())
        .addAllProblems(view.problems().stream().map(Responses::problem).toList())
        .addAllRetained(view.retained().stream().map(Responses::variable).toList())
        .build();
  }

  static GetStatusResponse of(StatusView status) {
    return GetStatusResponse.newBuilder()
        .setState(status.state())
        .setHeapBytes(status.heapBytes())
        .setHeapLiveBytes(status.heapLiveBytes())
        .setHeapLow(status.heapLow())
        .setMachineMemoryLow(status.machineMemoryLow())
        .build();
  }

  static ListWorkersResponse of(WorkersView view) {
    ListWorkersResponse.Builder response = ListWorkersResponse.newBuilder();
    for (WorkersView.Executor executor : view.executors()) {
      response
          .addExecutorsBuilder()
          .setExecutorId(executor.executorId())
          .setWarmStarts(executor.warmStarts())
          .setColdStarts(executor.coldStarts())
          .setEvictions(executor.evictions())
          .addAllWorkers(executor.workers().stream().map(Responses::worker).toList());
    }
    return response.build();
  }

  static GetDataFolderResponse of(DataFolder folder) {
    return GetDataFolderResponse.newBuilder()
        .setTotalBytes(folder.totalBytes())
        .setUsableBytes(folder.usableBytes())
        .setNearlyFull(folder.nearlyFull())
        .build();
  }

  static GetIdentityResponse of(IdentityView caller) {
    return GetIdentityResponse.newBuilder()
        .setUser(caller.user())
        .addAllRoles(caller.roles())
        .build();
  }

  static Problem problem(EnvironmentView.Problem problem) {
    Problem.Builder message =
        Problem.newBuilder().setCondition(problem.condition()).setMessage(problem.message());
    if (problem.name() != null) {
      message.setName(problem.name());
    }
    return message.build();
  }

  private static Variable variable(EnvironmentView.Variable variable) {
    Variable.Builder message =
        Variable.newBuilder()
            .setName(variable.name())
            .setSizeBytes(variable.sizeBytes())
            .setFingerprint(variable.fingerprint());
    if (variable.value() != null) {
      message.setValue(variable.value());
    }
    return message.build();
  }

  private static Worker worker(WorkersView.Worker worker) {
    Worker.Builder message =
        Worker.newBuilder()
            .setPid(worker.pid())
            .setState(worker.state())
            .setMemoryBytes(worker.memoryBytes())
            .setBusyMillis(worker.busyMillis());
    if (worker.userId() != null && worker.sessionId() != null) {
      message.setUserId(worker.userId()).setSessionId(worker.sessionId());
    }
    return message.build();
  }
}
