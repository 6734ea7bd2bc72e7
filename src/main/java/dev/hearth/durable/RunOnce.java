package dev.hearth.durable;

import dev.hearth.common.SessionId;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.RequestScope;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.DurableHooks;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkException;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connect.execution.ExecuteResponseObserver;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that no command runs twice. After a restart, clients resend the requests that the new
 * server does not know. So this stores a command's id before its first side effect, and refuses
 * that id after a restart. It also saves the session when the request ends.
 */
@Singleton
public final class RunOnce implements SparkCustomizer, RequestScope {

  private static final ThreadLocal<RunningCall> CURRENT = new ThreadLocal<>();

  private final Storage storage;
  private final Journals journals;

  RunOnce(Storage storage, Journals journals) {
    this.storage = storage;
    this.journals = journals;
  }

  @Override
  public void customize(SparkSetup setup) {
    // Hadoop's committer keeps a write's finished tasks in _temporary/<attempt id>, where a crash
    // leaves them. With the same id, the next write to that path would commit them too.
    setup.setDefault(
        "spark.hadoop.mapreduce.job.application.attempt.id",
        String.valueOf(Instant.now().getEpochSecond() % Integer.MAX_VALUE));
    if (storage.isOn()) {
      setup.intercept(DurableResponses.class);
      setup.hook(DurableHooks.EXECUTE, this::execute);
      setup.hook(DurableHooks.COMMAND, RunOnce::runCommand);
      setup.append("spark.sql.extensions", ProcedureCalls.class.getName());
    }
  }

  /** Covers Analyze requests, because analyzing a plan runs the scripts and commands inside it. */
  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    Optional<Journal> journal = journals.find(request.session().id());
    if (journal.isEmpty() || !(request.message() instanceof AnalyzePlanRequest analyze)) {
      return work.get();
    }
    return within(
        new RunningCall(journal.get(), null, analyze, DurableResponses.takeLastSteps()), work);
  }

  /** The request that this thread is serving, if its session is stored. */
  public static Optional<RunningCall> current() {
    return Optional.ofNullable(CURRENT.get());
  }

  static void beforeEffect() {
    current().ifPresent(RunningCall::beforeEffect);
  }

  /**
   * Spark sends an Analyze response before {@link #around} returns, so the save must come earlier.
   */
  static void finishCurrent() {
    current().ifPresent(RunningCall::finish);
  }

  private @Nullable Object execute(Call call) throws SparkException {
    ExecuteHolder operation = call.<ExecuteResponseObserver<?>>argument(0).executeHolder();
    ExecutePlanRequest request = operation.request();
    Journal journal =
        journals
            .find(
                new SessionId(
                    operation.sessionHolder().userId(), operation.sessionHolder().sessionId()))
            .orElse(null);
    if (journal == null) {
      if (journals.isStopping()) {
        throw Journals.stopping();
      }
      return call.proceed();
    }
    if (journal.beganBeforeRestart(operation.operationId())) {
      throw RestartErrors.outcomeUnknown();
    }
    String id = request.hasOperationId() ? operation.operationId() : null;
    Plan plan = request.getPlan();
    return within(
        new RunningCall(journal, id, plan, DurableResponses.takeLastSteps()),
        () -> {
          if (Effects.plainIn(plan)) {
            beforeEffect();
          }
          return journal.aroundCommand(plan.getCommand(), call::proceed);
        });
  }

  private static @Nullable Object runCommand(Call call) {
    LogicalPlan command = call.argument(1);
    if (Effects.of(command)) {
      beforeEffect();
    }
    RunningCall current = CURRENT.get();
    return current == null ? call.proceed() : current.runCommand(command, call::proceed);
  }

  private static @Nullable Object within(RunningCall running, Supplier<@Nullable Object> work) {
    CURRENT.set(running);
    try {
      return work.get();
    } finally {
      CURRENT.remove();
      running.finish();
    }
  }
}
