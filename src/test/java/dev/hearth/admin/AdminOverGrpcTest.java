package dev.hearth.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.BadRequest;
import dev.hearth.admin.v1.AdminServiceGrpc;
import dev.hearth.admin.v1.GetEnvironmentRequest;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.protobuf.StatusProto;
import io.quarkus.test.junit.QuarkusTest;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class AdminOverGrpcTest extends AdminBehaviour {
  private ManagedChannel channel;

  @BeforeEach
  void connect() {
    channel =
        NettyChannelBuilder.forAddress("127.0.0.1", server.adminPort()).usePlaintext().build();
  }

  @AfterEach
  @Override
  void cleanUp() {
    super.cleanUp();
    channel.shutdownNow();
  }

  @Override
  AdminClient client() {
    return new GrpcAdminClient(channel);
  }

  @Test
  void aBadRequestNamesItsFieldInTheStandardDetails() throws InvalidProtocolBufferException {
    com.google.rpc.Status status =
        StatusProto.fromThrowable(failureOf(GetEnvironmentRequest.newBuilder().setUser("ada")));
    assertThat(status.getCode()).isEqualTo(Status.Code.INVALID_ARGUMENT.value());
    assertThat(status.getDetails(0).unpack(BadRequest.class).getFieldViolations(0).getField())
        .isEqualTo("session_id");
  }

  @Test
  void anOversizedMessageIsRefused() {
    StatusRuntimeException failure =
        failureOf(GetEnvironmentRequest.newBuilder().setUser("u".repeat(2 << 20)));
    assertThat(failure.getStatus().getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
    assertThat(names(sessions.open(user, Map.of("A", "1")))).containsExactly("A");
  }

  private StatusRuntimeException failureOf(GetEnvironmentRequest.Builder request) {
    return catchThrowableOfType(
        StatusRuntimeException.class,
        () ->
            AdminServiceGrpc.newBlockingStub(channel)
                .withDeadlineAfter(Duration.ofSeconds(20))
                .getEnvironment(request.build()));
  }
}
