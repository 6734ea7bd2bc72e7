package dev.hearth.connect;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.python.env.HeldEnvironment;
import dev.hearth.python.env.PythonEnvironments;
import dev.hearth.python.setup.SessionEnvironments;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.PythonUse;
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
 * Checks a query that needs Python before it runs. If the session's variables are invalid, the
 * query fails before it can overwrite anything. If its environment is still being built, it waits
 * here, where it holds no task slot. A worker's start repeats both, which covers Python during
 * planning and cached partitions that are computed later.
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

  /** Checks the analyzed plan first, so that a query without Python is not optimized early. */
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
