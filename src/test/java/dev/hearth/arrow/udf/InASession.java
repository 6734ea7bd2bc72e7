package dev.hearth.arrow.udf;

import dev.hearth.common.SessionId;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.session.snapshot.WorkerSpec;
import io.quarkus.arc.Arc;
import org.apache.spark.SparkContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Python runs only for a session, so each test's jobs get one. */
abstract class InASession {
  private static final Snapshot SNAPSHOT =
      new Snapshot("of-tests", new SessionId("test", "test"), WorkerSpec.PLAIN, null);

  private SnapshotRegistry.Lease lease;

  @BeforeEach
  void enterSession() {
    lease = Arc.container().instance(SnapshotRegistry.class).get().hold(SNAPSHOT);
    SparkContext.getOrCreate().setLocalProperty(Snapshot.LOCAL_PROPERTY, SNAPSHOT.id());
  }

  @AfterEach
  void leaveSession() {
    SparkContext.getOrCreate().setLocalProperty(Snapshot.LOCAL_PROPERTY, null);
    lease.close();
  }
}
