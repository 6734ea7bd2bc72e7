package dev.hearth.commit;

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
        "TABLE_CHANGED", "The table or path %s changed: %s".formatted(table, how), "40001");
  }

  public static RuntimeException wouldLoseRows(String why) {
    return raise("WRITE_WOULD_LOSE_ROWS", why + " Nothing was written.", "0A000");
  }

  public static RuntimeException partitionLocationUnsure(String text) {
    return raise("PARTITION_LOCATION_UNSURE", text, "55000");
  }

  public static RuntimeException metastoreFailed(Object folder, Throwable cause) {
    return raise(
        "METASTORE_FAILED",
        "The metastore in %s failed: %s"
            .formatted(folder, ExceptionUtils.getRootCauseMessage(cause)),
        "58030");
  }

  static RuntimeException busy(String place, Duration waited) {
    return raise(
        "TABLE_BUSY",
        "Another query has kept %s locked for %d minutes. Try again when it has ended."
            .formatted(place, waited.toMinutes()),
        "55P03");
  }

  static RuntimeException unfinished(String place, boolean committed, Throwable cause) {
    return raise(
        "COMMIT_UNFINISHED",
        ("A change to %s %s: %s. Nobody can use it until that cause is removed. The next query"
                + " then completes the work.")
            .formatted(
                place,
                committed
                    ? "is committed and must not be repeated, but could not be finished"
                    : "failed, and could not be undone",
                ExceptionUtils.getRootCauseMessage(cause)),
        "58030");
  }

  private static RuntimeException raise(String condition, String text, String sqlState) {
    return SparkErrors.rethrow(SparkErrors.of(condition, text, sqlState));
  }
}
