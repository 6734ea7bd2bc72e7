package dev.hearth.workers;

import dev.hearth.environment.Environment;
import dev.hearth.environment.SessionId;
import dev.hearth.environment.Snapshot;
import java.util.Map;
import java.util.UUID;

/** Requests as Spark's runners would make them. */
final class Requests {
  static final SessionId ADA = new SessionId("ada", "one");
  static final SessionId GRACE = new SessionId("grace", "two");

  private Requests() {}

  static Snapshot snapshot(SessionId session, Map<String, String> variables) {
    return new Snapshot(UUID.randomUUID().toString(), session, Environment.of(variables), null);
  }

  static WorkerRequest task(SessionId session, Map<String, String> variables) {
    Map<String, String> spark =
        Map.of("SPARK_REUSE_WORKER", "1", "PYTHON_UDF_BATCH_SIZE", "100", "OMP_NUM_THREADS", "1");
    return new WorkerRequest("pyspark.worker", snapshot(session, variables), spark, null, false);
  }
}
