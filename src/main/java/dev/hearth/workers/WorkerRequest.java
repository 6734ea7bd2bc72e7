package dev.hearth.workers;

import dev.hearth.common.SessionId;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.Uploaded;
import dev.hearth.session.snapshot.WorkerSpec;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Spark's request for a Python worker.
 *
 * @param module the PySpark module that the worker runs
 * @param snapshot the valid snapshot of the client's request, or null for the server's own work
 * @param spec the snapshot's spec, with the version of Python that pickled the function
 * @param sparkVariables the environment variables that Spark's runner has set
 * @param streaming whether a stream or listener keeps the worker, on a blocking connection
 */
public record WorkerRequest(
    String module,
    @Nullable Snapshot snapshot,
    WorkerSpec spec,
    Map<String, String> sparkVariables,
    boolean streaming) {

  /** The module that looks for installed data sources, once and for no session. */
  public static final String LOOKUP_MODULE = "pyspark.sql.worker.lookup_data_sources";

  /**
   * Requests with equal keys may share a worker. The key holds a digest of the session's variables,
   * never their values.
   */
  public record Key(
      @Nullable SessionId session,
      String specDigest,
      String module,
      Map<String, String> sparkVariables) {}

  public WorkerRequest {
    sparkVariables = Map.copyOf(sparkVariables);
  }

  public @Nullable SessionId session() {
    return snapshot == null ? null : snapshot.session();
  }

  /** Empty for the server's own work. */
  public String user() {
    return snapshot == null ? "" : snapshot.session().userId();
  }

  /** Null if the worker must not be reused. */
  public @Nullable Key reuseKey() {
    boolean reusable =
        !streaming
            && sparkVariables.containsKey("SPARK_REUSE_WORKER")
            && !module.equals(LOOKUP_MODULE);
    return reusable ? new Key(session(), spec.digest(), module, sparkVariables) : null;
  }

  /** As in Spark, the workers of streams and listeners run in the JVM's folder. */
  public Path workingFolder(Path uploads) {
    return streaming ? Path.of("").toAbsolutePath() : uploads;
  }

  /** A confined worker starts in its home, unless it has files to find by their bare names. */
  public boolean startsInUploads() {
    return !streaming
        && spec.uploads().uploads().stream()
            .anyMatch(one -> one.kind() != Uploaded.Kind.CODE && !one.name().endsWith(".whl"));
  }

  /** The Spark session that collects the worker's log, if worker logging is on. */
  public @Nullable String logSession() {
    return sparkVariables.get("PYSPARK_SPARK_SESSION_UUID");
  }

  @Override
  public String toString() {
    return module + " for " + session();
  }
}
