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
import org.apache.spark.SparkThrowable;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.ReattachExecuteRequest;
import org.apache.spark.sql.connect.execution.ExecuteResponseObserver;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.jspecify.annotations.Nullable;

/**
 * Clients resend a request that the next server does not know. This stores a command's id before
 * its first effect, refuses that id after a restart, and stores what the request has changed.
 */
@Singleton
public final class RunOnce implements SparkCustomizer, RequestScope {
  private static final String NOT_FOUND = "INVALID_HANDLE.OPERATION_NOT_FOUND";

  private static final ThreadLocal<RunningCall> CURRENT = new ThreadLocal<>();

  private final Storage storage;
  private final Journals journals;

  RunOnce(Storage storage, Journals journals) {
    this.storage = storage;
    this.journals = journals;
  }

  @Override
  public void customize(SparkSetup setup) {
    // A crash leaves the finished tasks of a write in a folder of this number. Under the same
    // number the next write to that place would commit them with its own.
    setup.setDefault(
        "spark.hadoop.mapreduce.job.application.attempt.id",
        String.valueOf(Instant.now().getEpochSecond() % Integer.MAX_VALUE));
    if (storage.isOn()) {
      setup.intercept(Answers.class);
      setup.hook(DurableHooks.EXECUTE, this::execute);
      setup.hook(DurableHooks.REATTACH, this::reattach);
      setup.hook(DurableHooks.COMMAND, call -> effect(call, Effects.of(call.argument(1))));
      setup.hook(DurableHooks.PROCEDURE, call -> effect(call, true));
    }
  }

  /** Analyzing a plan runs the scripts and the commands inside it. */
  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    Optional<Journal> journal = journals.find(request.session().id());
    if (journal.isEmpty() || !(request.message() instanceof AnalyzePlanRequest analyze)) {
      return work.get();
    }
    return within(new RunningCall(journal.get(), null, analyze, Answers.takeLastSteps()), work);
  }

  /** Spark answers an Analyze request from inside its scope. */
  static void finishCurrent() {
    RunningCall current = CURRENT.get();
    if (current != null) {
      current.finish();
    }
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
    return within(
        new RunningCall(journal, id, request.getPlan(), Answers.takeLastSteps()),
        () -> effect(call, Effects.plainIn(request.getPlan())));
  }

  private @Nullable Object reattach(Call call) throws SparkException {
    ReattachExecuteRequest request = call.argument(0);
    try {
      return call.proceed();
    } catch (Exception e) {
      Optional<Journal> journal =
          journals
              .find(new SessionId(request.getUserContext().getUserId(), request.getSessionId()))
              .filter(Journal::isRestored);
      if (journal.isPresent()
          && e instanceof SparkThrowable known
          && NOT_FOUND.equals(known.getCondition())) {
        if (journal.get().beganBeforeRestart(request.getOperationId())) {
          throw RestartErrors.outcomeUnknown();
        }
        if (request.hasLastResponseId()) {
          throw RestartErrors.queryEnded();
        }
      }
      throw e; // It had no effect and sent nothing, so the client may send it again.
    }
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

  private static @Nullable Object effect(Call call, boolean hasOne) {
    RunningCall current = CURRENT.get();
    if (hasOne && current != null) {
      current.beforeEffect();
    }
    return call.proceed();
  }
}
