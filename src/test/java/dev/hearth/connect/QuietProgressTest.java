package dev.hearth.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.connect.proto.ExecutePlanResponse;
import org.apache.spark.connect.proto.ExecutePlanResponse.ExecutionProgress;
import org.junit.jupiter.api.Test;
import org.sparkproject.connect.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;

class QuietProgressTest {
  @Test
  void onlyReportsWithNewsPassAndEveryOtherResponseDoes() {
    ExecutePlanResponse other = ExecutePlanResponse.newBuilder().setResponseId("rows").build();
    List<ExecutePlanResponse> sent =
        List.of(report(0), other, report(1), report(1), other, report(0));
    List<ExecutePlanResponse> passed = new ArrayList<>();
    new QuietProgress()
        .<Object, ExecutePlanResponse>interceptCall(
            new SimpleForwardingServerCall<>(null) {
              @Override
              public void sendMessage(ExecutePlanResponse message) {
                passed.add(message);
              }
            },
            new Metadata(),
            (call, headers) -> {
              sent.forEach(call::sendMessage);
              return new ServerCall.Listener<>() {};
            });
    assertThat(passed).containsExactly(other, report(1), other, report(0));
  }

  private static ExecutePlanResponse report(int running) {
    return ExecutePlanResponse.newBuilder()
        .setExecutionProgress(ExecutionProgress.newBuilder().setNumInflightTasks(running))
        .build();
  }
}
