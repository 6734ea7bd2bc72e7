package dev.hearth.workers.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.common.SessionId;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.workers.BaseVariables;
import dev.hearth.workers.WorkerRequests;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;

class CallbackVariablesTest {
  private static final String URL_VARIABLE = "SPARK_CONNECT_LOCAL_URL";

  @Test
  void theUrlEncodesTheUserNamesTheSnapshotAndHoldsNoToken() {
    String user = "a b;token=x/é+";
    Snapshot snapshot = WorkerRequests.snapshot(new SessionId(user, "one"), Map.of());
    Map<String, String> spark =
        Map.of(URL_VARIABLE, "sc://localhost:1/;user_id=" + user + ";token=shared");

    assertThat(CallbackVariables.complete(spark, snapshot, base(), session -> "token"))
        .containsEntry(
            URL_VARIABLE,
            "sc://localhost:1/;user_id=a%20b%3Btoken%3Dx%2F%C3%A9%2B;x-hearth-snapshot="
                + snapshot.id());
  }

  @Test
  void aProxyIsBypassedWhereverItWasSet() {
    Map<String, String> spark = Map.of(URL_VARIABLE, "sc://localhost:1/;user_id=ada");
    Map<String, String> proxy = Map.of("https_proxy", "http://proxy.invalid", "no_proxy", "lan");
    Snapshot plain = WorkerRequests.snapshot(WorkerRequests.ADA, Map.of());
    SparkConf conf = new SparkConf(false);
    proxy.forEach(conf::setExecutorEnv);

    assertThat(
            List.of(
                CallbackVariables.complete(
                    spark, WorkerRequests.snapshot(WorkerRequests.ADA, proxy), base(), id -> ""),
                CallbackVariables.complete(
                    spark, plain, BaseVariables.onDriver(conf, Map.of()), id -> ""),
                CallbackVariables.complete(
                    spark, plain, BaseVariables.onDriver(new SparkConf(false), proxy), id -> "")))
        .allSatisfy(
            variables -> assertThat(variables).containsEntry("no_grpc_proxy", "lan,localhost"));
  }

  @Test
  void aWorkerThatDoesNotCallBackGetsNothing() {
    Map<String, String> spark = Map.of("SPARK_BUFFER_SIZE", "1");
    assertThat(
            CallbackVariables.complete(
                spark,
                WorkerRequests.snapshot(WorkerRequests.ADA, Map.of()),
                base(),
                session -> "token"))
        .isEqualTo(spark);
  }

  private static BaseVariables base() {
    return BaseVariables.onDriver(new SparkConf(false), Map.of());
  }
}
