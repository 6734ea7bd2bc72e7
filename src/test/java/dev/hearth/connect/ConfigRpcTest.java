package dev.hearth.connect;

import static dev.hearth.connect.RawSession.variable;
import static dev.hearth.variables.Variables.PREFIX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.spark.Bridge;
import dev.hearth.variables.CurrentLimits;
import dev.hearth.variables.Limits;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.KeyValue;
import org.apache.spark.connect.proto.ReattachExecuteRequest;
import org.apache.spark.connect.proto.ReattachOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sparkproject.connect.grpc.StatusRuntimeException;

@QuarkusTest
class ConfigRpcTest {
  private RawSession session;

  @BeforeEach
  void open() {
    session = new RawSession();
  }

  @AfterEach
  void close() {
    Bridge.get(CurrentLimits.class).set(Limits.DEFAULTS);
    session.close();
  }

  @Test
  void earlierPairsOfARefusedRequestStay() {
    assertThatThrownBy(
            () -> session.write(false, variable("A", "1"), variable("2", ""), variable("C", "3")))
        .hasMessageContaining("INVALID_PYTHON_WORKER_ENV_VAR_NAME");
    assertThat(session.variables()).isEqualTo(Map.of("A", "1"));
  }

  @Test
  void aWriteWithNoValueFailsAndKeepsTheOldOne() {
    session.set("A", "old");
    KeyValue empty = KeyValue.newBuilder().setKey(PREFIX + "A").build();
    assertThatThrownBy(() -> session.write(false, empty)).hasMessageContaining("has no value");
    assertThat(session.write(true, empty).getWarningsList())
        .containsExactly(PREFIX + "A was not set: The write has no value.");
    assertThat(session.variables()).isEqualTo(Map.of("A", "old"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spark.pythonWorkerEnv",
        "spark.pythonWorkerEnvX.1",
        "spark.pythonworkerenv.1",
        "x.spark.pythonWorkerEnv.1"
      })
  void aKeyThatOnlyResemblesThePrefixIsNoVariable(String key) {
    Bridge.get(CurrentLimits.class).set(new Limits(0, 0, 0));
    session.write(false, KeyValue.newBuilder().setKey(key).setValue("\0").build());
    assertThat(session.holder().session().conf().get(key)).isEqualTo("\0");
    assertThat(session.variables()).isEmpty();
  }

  @Test
  void aSessionCannotRaiseTheLimits() {
    Bridge.get(CurrentLimits.class).set(new Limits(0, 512, 100));
    session.sql("SET `hearth.limits.max-variables`=5");
    assertThatThrownBy(() -> session.set("A", "")).hasMessageContaining("TOO_MANY_VARIABLES");
  }

  @Test
  void ofTwoWritersRacingForTheLastPlaceExactlyOneWins() throws Exception {
    Bridge.get(CurrentLimits.class).set(new Limits(1, 512, 1 << 24));
    // Hashing a large value keeps both writers between their check and their write for a while.
    String value = "x".repeat(1 << 20);
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      for (int round = 0; round < 30; round++) {
        CyclicBarrier barrier = new CyclicBarrier(2);
        int winners = 0;
        for (Future<Boolean> won :
            threads.invokeAll(List.of(writer(barrier, "A", value), writer(barrier, "B", value)))) {
          winners += won.get() ? 1 : 0;
        }
        assertThat(winners).isEqualTo(1);
        assertThat(session.variables().keySet()).hasSize(1).allSatisfy(session::unset);
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private Callable<Boolean> writer(CyclicBarrier barrier, String name, String value) {
    return () -> {
      barrier.await();
      try {
        session.set(name, value);
        return true;
      } catch (StatusRuntimeException e) {
        assertThat(e).hasMessageContaining("TOO_MANY_VARIABLES");
        return false;
      }
    };
  }

  @Test
  void anInvalidSessionRefusesWritesUntilAnUnsetCuresIt() {
    session.sql("SET `" + PREFIX + "1BAD`=x");
    assertThatThrownBy(() -> session.set("GOOD", "")).hasMessageContaining("1BAD");
    session.write(false, KeyValue.newBuilder().setKey("spark.other").setValue("x").build());
    session.unset("1BAD");
    session.set("GOOD", "");
    assertThat(session.variables()).isEqualTo(Map.of("GOOD", ""));
  }

  @Test
  void aWriteThatMakesTheSessionValidIsAccepted() {
    session.set("A", "far too long");
    Bridge.get(CurrentLimits.class).set(new Limits(100, 512, 6));
    session.set("A", "short");
    assertThat(session.variables()).isEqualTo(Map.of("A", "short"));
  }

  @Test
  void aCloneCopiesTheEnvironmentAndANewSessionHasNone() {
    session.set("A", "one");
    try (RawSession clone = session.cloned();
        RawSession fresh = new RawSession()) {
      session.set("A", "two");
      assertThat(clone.variables()).isEqualTo(Map.of("A", "one"));
      assertThat(fresh.variables()).isEmpty();
    }
  }

  @Test
  void theEnvironmentSurvivesAReattachOverANewConnection() {
    String operation = UUID.randomUUID().toString();
    session.set("A", "kept");
    ExecutePlanRequest.RequestOption.Builder reattachable =
        ExecutePlanRequest.RequestOption.newBuilder()
            .setReattachOptions(ReattachOptions.newBuilder().setReattachable(true));
    ExecutePlanRequest request =
        session
            .sqlRequest("SELECT 1")
            .setOperationId(operation)
            .addRequestOptions(reattachable)
            .build();
    assertThat(session.stub().executePlan(request).next().getOperationId()).isEqualTo(operation);
    session.disconnect();

    session = new RawSession(session.id);
    ReattachExecuteRequest reattach =
        ReattachExecuteRequest.newBuilder()
            .setUserContext(RawSession.USER)
            .setSessionId(session.id)
            .setOperationId(operation)
            .build();
    assertThat(session.stub().reattachExecute(reattach))
        .toIterable()
        .anyMatch(response -> response.hasResultComplete());
    assertThat(session.variables()).isEqualTo(Map.of("A", "kept"));
  }
}
