package dev.hearth.connect;

import dev.hearth.common.Polling;
import dev.hearth.engine.RunningWork;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import scala.Option;

/** The queries that a drain waits for. Each counts until its client has fetched the result. */
@Singleton
final class RunningOperations implements RunningWork {
  /** How long a client may take between two calls that fetch one result. */
  private static final Duration REATTACH = Duration.ofSeconds(2);

  @Override
  public String description() {
    return "running queries";
  }

  @Override
  public boolean finishBy(Instant deadline) {
    return Polling.until(
        deadline,
        () ->
            !SparkConnectService$.MODULE$
                .executionManager()
                .listExecuteHolders()
                .exists(RunningOperations::isRunning));
  }

  private static boolean isRunning(ExecuteHolder operation) {
    // A client's streaming listener is one call that never ends.
    if (operation.request().getPlan().getCommand().hasStreamingQueryListenerBusCommand()) {
      return false;
    }
    // A client that exits does not release its last result, and Spark keeps that for minutes.
    Option<Object> detachedAt = operation.lastAttachedRpcTimeNs();
    boolean clientGone =
        detachedAt.isDefined() && System.nanoTime() - (Long) detachedAt.get() > REATTACH.toNanos();
    return !(operation.responseObserver().completed() && clientGone);
  }
}
