package dev.hearth.connect;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.python.env.HeldEnvironment;
import dev.hearth.python.env.PythonEnvironments;
import dev.hearth.python.setup.SessionEnvironments;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import dev.hearth.variables.Refusal;
import jakarta.inject.Singleton;
import java.io.IOException;
import org.apache.spark.SparkException;
import org.apache.spark.sql.execution.QueryExecution;
import org.jspecify.annotations.Nullable;

/**
 * Fails a query that needs Python in an invalid session before it has run or overwritten anything,
 * and has it wait for its environment here, where it holds no task slot. The start of a worker does
 * both again, which covers planning and the late partitions of a cache.
 */
@Singleton
final class UseCheck implements SparkCustomizer {
  private final SnapshotRegistry snapshots;
  private final SessionEnvironments environments;

  UseCheck(SnapshotRegistry snapshots, SessionEnvironments environments) {
    this.snapshots = snapshots;
    this.environments = environments;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(ConnectHooks.EXECUTION, this::execute);
  }

  private @Nullable Object execute(Call call) throws SparkException, InterruptedException {
    Snapshot snapshot = snapshots.current().orElse(null);
    if (snapshot == null) {
      return call.proceed();
    }
    QueryExecution query = call.argument(0);
    Refusal refusal = snapshot.refusal();
    if (refusal != null && PythonUse.inExecution(query.optimizedPlan())) {
      throw SparkErrors.of(refusal);
    }
    if (environments.isServers(snapshot.spec().python()) || !startsWorkers(query)) {
      return call.proceed();
    }
    try (HeldEnvironment unused = hold(snapshot)) {
      return call.proceed();
    }
  }

  /** Asks the analyzed plan first, so that Spark optimizes other queries when it always does. */
  private static boolean startsWorkers(QueryExecution query) {
    return PythonUse.inExecution(query.analyzed())
        && (PythonUse.inExecution(query.optimizedPlan())
            || PythonUse.inUnfilledCache(query.optimizedPlan()));
  }

  private @Nullable HeldEnvironment hold(Snapshot snapshot)
      throws SparkException, InterruptedException {
    try {
      return environments.hold(snapshot.session(), snapshot.spec().python()).orElse(null);
    } catch (IOException e) {
      throw PythonEnvironments.unavailable(e);
    }
  }
}
