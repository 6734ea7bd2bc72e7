package dev.hearth.connect.listener;

import dev.hearth.auth.gate.ConnectStep;
import dev.hearth.auth.gate.ConnectStep.Kind;
import java.util.List;
import java.util.Set;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.FetchErrorDetailsRequest;
import org.apache.spark.connect.proto.InterruptRequest;
import org.apache.spark.connect.proto.KeyValue;
import org.apache.spark.connect.proto.ReattachExecuteRequest;
import org.apache.spark.connect.proto.ReleaseExecuteRequest;
import org.apache.spark.connect.proto.ReleaseSessionRequest;
import org.sparkproject.connect.protobuf.Message;

/** Classifies a Connect request, to decide whether an expired token may still send it. */
final class ConnectSteps {
  /** The RPCs that can continue or end an operation that is already running. */
  static final Set<String> CONTINUING_METHODS =
      Set.of(
          "ReattachExecute",
          "ReleaseExecute",
          "Config",
          "FetchErrorDetails",
          "Interrupt",
          "ReleaseSession");

  private ConnectSteps() {}

  static ConnectStep of(Message request) {
    if (request instanceof ExecutePlanRequest execute && isReattachable(execute)) {
      return step(Kind.BEGIN, request, execute.getOperationId());
    }
    if (request instanceof ReattachExecuteRequest reattach) {
      return step(Kind.CONTINUE, request, reattach.getOperationId());
    }
    if (request instanceof ReleaseExecuteRequest release) {
      Kind kind = release.hasReleaseAll() ? Kind.RELEASE : Kind.CONTINUE;
      return step(kind, request, release.getOperationId());
    }
    if (request instanceof FetchErrorDetailsRequest
        || (request instanceof ConfigRequest config && readsOnlySqlSettings(config))) {
      return step(Kind.PRESENT, request, "");
    }
    boolean stops = request instanceof InterruptRequest || request instanceof ReleaseSessionRequest;
    return step(stops ? Kind.STOP : Kind.OTHER, request, "");
  }

  private static ConnectStep step(Kind kind, Message request, String operationId) {
    return new ConnectStep(kind, RequestFields.statedSession(request), operationId);
  }

  private static boolean isReattachable(ExecutePlanRequest request) {
    return request.hasOperationId()
        && request.getRequestOptionsList().stream()
            .anyMatch(option -> option.getReattachOptions().getReattachable());
  }

  private static boolean readsOnlySqlSettings(ConfigRequest request) {
    ConfigRequest.Operation operation = request.getOperation();
    List<String> keys =
        switch (operation.getOpTypeCase()) {
          case GET -> operation.getGet().getKeysList();
          case GET_OPTION -> operation.getGetOption().getKeysList();
          case GET_WITH_DEFAULT ->
              operation.getGetWithDefault().getPairsList().stream().map(KeyValue::getKey).toList();
          default -> List.of();
        };
    return !keys.isEmpty() && keys.stream().allMatch(key -> key.startsWith("spark.sql."));
  }
}
