package dev.hearth.memory.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.connect.RawSession;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.junit.jupiter.api.Test;

@QuarkusTest
class CacheTrimmerTest {
  @Inject CacheTrimmer trimmer;

  @Test
  void theRecordOfAnUnreleasedOperationLosesItsPlan() throws Exception {
    RawSession session = new RawSession();
    ExecutePlanRequest.Builder request = session.sqlRequest("SELECT 1");
    request.addRequestOptionsBuilder().getReattachOptionsBuilder().setReattachable(true);
    session.stub().executePlan(request.build()).forEachRemaining(response -> {});
    session.close();
    trimmer.trim();

    assertThat(asJava(SparkConnectService$.MODULE$.executionManager().listAbandonedExecutions()))
        .filteredOn(info -> info.sessionId().equals(session.id))
        .singleElement()
        .matches(info -> !info.request().hasPlan());
  }
}
