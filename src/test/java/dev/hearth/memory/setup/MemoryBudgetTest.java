package dev.hearth.memory.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.common.SessionId;
import dev.hearth.connect.RawSession;
import dev.hearth.session.Sessions;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ReleaseSessionRequest;
import org.apache.spark.connect.proto.UserContext;
import org.junit.jupiter.api.Test;

@QuarkusTest
class MemoryBudgetTest {
  @Inject MemoryBudget budget;
  @Inject Sessions sessions;

  @Test
  void aSessionOpensAndTakesASettingWhileAnothersIsBeingMeasured() {
    try (RawSession large = new RawSession()) {
      large.stub().executePlan(large.sqlRequest("SELECT 1").build()).forEachRemaining(any -> {});
      SessionMemory memory = budget.of(sessions.find(new SessionId("ada", large.id)).orElseThrow());
      UserContext bob = UserContext.newBuilder().setUserId("bob").build();
      ConfigRequest.Builder set =
          ConfigRequest.newBuilder().setUserContext(bob).setSessionId(large.id);
      set.getOperationBuilder().getSetBuilder().addPairsBuilder().setKey("a").setValue("b");

      // Whoever measures a session or collects garbage holds one of these locks.
      MemoryBudget shared = budget;
      synchronized (shared) {
        synchronized (memory) {
          memory.mayGrow(Runtime.getRuntime().maxMemory());
          var unused = large.stub().config(set.build());
        }
      }

      assertThat(sessions.find(new SessionId("bob", large.id))).isPresent();
      var release = ReleaseSessionRequest.newBuilder().setUserContext(bob).setSessionId(large.id);
      var unused = large.stub().releaseSession(release.build());
    }
  }
}
