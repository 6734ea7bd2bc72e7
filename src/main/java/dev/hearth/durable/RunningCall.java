package dev.hearth.durable;

import com.google.common.hash.Hashing;
import dev.hearth.common.SessionId;
import dev.hearth.session.Session;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connect.service.ExecuteKey;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Message;

/** One Execute or Analyze request. It counts as read-only until {@link #beforeEffect} is called. */
public final class RunningCall {
  private final Journal journal;
  private final int refusalsBefore;
  private final @Nullable String operationId;
  private final Message content;
  private final Consumer<Runnable> whenAnswered;
  private @Nullable LogicalPlan command;
  private boolean hasEffect;
  private boolean finished;

  /**
   * @param content is hashed to identify a request that has no operation id
   * @param whenAnswered registers a callback to run after the response is sent
   */
  RunningCall(
      Journal journal,
      @Nullable String operationId,
      Message content,
      Consumer<Runnable> whenAnswered) {
    this.journal = journal;
    this.refusalsBefore = journal.refusals();
    this.operationId = operationId;
    this.content = content;
    this.whenAnswered = whenAnswered;
  }

  public Session session() {
    return journal.session();
  }

  /** An Execute request's {@code Plan}, decompressed, or the whole of an Analyze request. */
  public Message content() {
    return content;
  }

  /** The innermost Catalyst command that is running now, such as one statement of a script. */
  public @Nullable LogicalPlan command() {
    return command;
  }

  @Nullable Object runCommand(LogicalPlan inner, Supplier<@Nullable Object> work) {
    LogicalPlan outer = command;
    command = inner;
    try {
      return work.get();
    } finally {
      command = outer;
    }
  }

  /**
   * Stores the request's id. Throws if that fails, or if the request already began before a
   * restart.
   */
  void beforeEffect() {
    if (hasEffect) {
      return;
    }
    String id = operationId == null ? digest() : operationId;
    if (operationId == null) {
      // Once the client has a response, the same content is a new request rather than a retry.
      whenAnswered.accept(() -> journal.forget(id));
    }
    if (journal.beganBeforeRestart(id)) {
      throw SparkErrors.rethrow(RestartErrors.outcomeUnknown());
    }
    SessionId session = session().id();
    journal.begin(id, older -> isHeld(session, older));
    hasEffect = true;
  }

  /** Saves the session. Must run before the client hears that the request succeeded or failed. */
  void finish() {
    if (finished) {
      return;
    }
    finished = true;
    if (hasEffect) {
      journal.save(refusalsBefore, RestartErrors::ranButNotStored);
    } else {
      journal.saveIfPossible();
    }
  }

  private String digest() {
    return Hashing.sha256().hashBytes(content.toByteArray()).toString();
  }

  private static boolean isHeld(SessionId session, String operationId) {
    return SparkConnectService$.MODULE$
        .executionManager()
        .getExecuteHolder(new ExecuteKey(session.userId(), session.sessionId(), operationId))
        .isDefined();
  }
}
