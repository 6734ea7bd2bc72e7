package dev.hearth.session.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.common.SessionId;
import dev.hearth.variables.Limits;
import dev.hearth.variables.Variables;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SnapshotTest {
  private static Snapshot snapshot(Map<String, String> variables) {
    return Snapshot.take(
        new SessionId("ada\n", "one"), WorkerSpec.PLAIN.withVariables(variables), Limits.DEFAULTS);
  }

  @Test
  void itIsACopy() {
    Map<String, String> variables = new HashMap<>(Map.of("A", "one"));
    Snapshot snapshot = snapshot(variables);
    variables.put("A", "two");
    assertThat(snapshot.spec().variables()).isEqualTo(Map.of("A", "one"));
  }

  @Test
  void itsTextIsFitForALog() {
    assertThat(snapshot(Map.of("1A", "hunter2")).toString()).doesNotContain("hunter2", "\n");
  }

  @Test
  void whereANameEndsIsPartOfTheDigest() {
    assertThat(Variables.of(Map.of("AB", "C"))).isNotEqualTo(Variables.of(Map.of("A", "BC")));
  }

  @Test
  void theInterpreterIsPartOfTheDigest() {
    WorkerSpec own =
        WorkerSpec.of(
            Map.of("spark.sql.execution.pyspark.python", "python3.13"),
            null,
            UploadList.NONE,
            null);
    assertThat(own.digest()).isNotEqualTo(WorkerSpec.PLAIN.digest());
    assertThat(WorkerSpec.of(Map.of("spark.other", "1"), null, UploadList.NONE, null).digest())
        .isEqualTo(WorkerSpec.PLAIN.digest());
  }

  @Test
  void itCanBeFoundUntilItsLastLeaseIsClosed() {
    SnapshotRegistry registry = new SnapshotRegistry();
    Snapshot snapshot = snapshot(Map.of());
    SnapshotRegistry.Lease request = registry.hold(snapshot);
    SnapshotRegistry.Lease stream = registry.hold(snapshot);
    request.close();
    request.close();
    assertThat(registry.find(snapshot.id())).contains(snapshot);
    stream.close();
    assertThat(registry.find(snapshot.id())).isEmpty();
  }
}
