package dev.hearth.commit;

import dev.hearth.common.ErrorCondition;
import dev.hearth.spark.hooks.SparkErrors;
import java.time.Duration;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Hearth's own errors about tables and paths. Each method throws: write {@code throw} before it.
 */
public final class TableErrors {
  private TableErrors() {}

  /** {@code how} completes a sentence that begins with the table's name, or the path. */
  public static RuntimeException changed(Object table, String how) {
    return raise(
        ErrorCondition.TABLE_CHANGED, "The table or path %s changed: %s".formatted(table, how));
  }

  public static RuntimeException wouldLoseRows(String why) {
    return raise(ErrorCondition.WRITE_WOULD_LOSE_ROWS, why + " Nothing was written.");
  }

  public static RuntimeException partitionLocationUnsure(String text) {
    return raise(ErrorCondition.PARTITION_LOCATION_UNSURE, text);
  }

  public static RuntimeException metastoreFailed(Object folder, Throwable cause) {
    return raise(
        ErrorCondition.METASTORE_FAILED,
        "The metastore in %s failed: %s"
            .formatted(folder, ExceptionUtils.getRootCauseMessage(cause)));
  }

  static RuntimeException busy(String place, Duration waited) {
    return raise(
        ErrorCondition.TABLE_BUSY,
        "Another query has kept %s locked for %d minutes. Try again when it has ended."
            .formatted(place, waited.toMinutes()));
  }

  static RuntimeException unfinished(String place, boolean committed, Throwable cause) {
    return raise(
        ErrorCondition.COMMIT_UNFINISHED,
        ("A change to %s %s: %s. Nobody can use it until that cause is removed. The next query"
                + " then completes the work.")
            .formatted(
                place,
                committed
                    ? "is committed and must not be repeated, but could not be finished"
                    : "failed, and could not be undone",
                ExceptionUtils.getRootCauseMessage(cause)));
  }

  private static RuntimeException raise(ErrorCondition condition, String text) {
    return SparkErrors.rethrow(SparkErrors.of(condition, text));
  }
}
