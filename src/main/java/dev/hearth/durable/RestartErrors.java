package dev.hearth.durable;

import dev.hearth.common.ErrorCondition;
import dev.hearth.spark.hooks.SparkErrors;
import org.apache.spark.SparkException;

/** What clients are told about a restart, and about a change that could not be stored. */
public final class RestartErrors {
  private RestartErrors() {}

  /**
   * For something that a restored session no longer has.
   *
   * @param what such as "this checkpoint"
   * @param remedy a whole sentence
   */
  public static SparkException lost(String what, String remedy) {
    return SparkErrors.of(
        ErrorCondition.STATE_LOST,
        "The server restarted, and %s could not be restored. %s".formatted(what, remedy));
  }

  public static SparkException queryEnded() {
    return SparkErrors.of(
        ErrorCondition.QUERY_ENDED,
        "The server restarted while this query ran. The session is kept: run the query again.");
  }

  public static SparkException outcomeUnknown() {
    return SparkErrors.of(
        ErrorCondition.OUTCOME_UNKNOWN,
        "The server restarted while this command ran, so its outcome is unknown. It was not run"
            + " again. The session is kept: check what the command did before you repeat it.");
  }

  /** For a query or a command that outlasts the grace period. */
  static SparkException stopped() {
    return SparkErrors.of(
        ErrorCondition.OUTCOME_UNKNOWN,
        "The server restarted, or is about to, and ended this operation. If it wrote anything, its"
            + " outcome is unknown. The session is kept.");
  }

  static SparkException notRestored(String cause) {
    return SparkErrors.of(
        ErrorCondition.SESSION_NOT_RESTORED,
        "The server restarted, and could not restore this session. It is still stored, and the next"
            + " call tries again. The cause: "
            + cause);
  }

  /** Uses Spark's own condition for a lost session, which makes clients abandon it. */
  static SparkException damaged() {
    return SparkErrors.of(
        ErrorCondition.SESSION_CHANGED,
        "The server restarted, and this session's stored record is damaged, so the session is lost."
            + " Create a new one.");
  }

  static SparkException closed() {
    return SparkErrors.of(
        ErrorCondition.SESSION_CLOSED,
        "This session was closed, or was idle for too long. Create a new one.");
  }

  public static SparkException notStored(String cause) {
    return SparkErrors.of(
        ErrorCondition.SESSION_NOT_STORED,
        "The change was refused, because the server could not store it: %s. The session keeps what it had."
            .formatted(cause));
  }

  /** Must not sound as if the command was refused, or the user would write the same rows again. */
  static SparkException ranButNotStored(String cause) {
    return SparkErrors.of(
        ErrorCondition.SESSION_NOT_STORED,
        ("The command ran, and whatever it wrote to tables or files stays. Its changes to the session"
                + " were taken back, because the server could not store them: %s.")
            .formatted(cause));
  }
}
