package dev.hearth.arrow;

import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ArrowHooks;
import java.util.List;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileSystem;
import org.jspecify.annotations.Nullable;

/**
 * Counts the vectored reads of Parquet and ORC as a task's input. Spark adds up what Hadoop has
 * counted on the task's thread, but local files and S3 serve these reads on other threads.
 */
@SuppressWarnings("deprecation") // Only the old statistics are kept by thread, so Spark reads them.
final class VectoredReads {
  /** Under a scheme of its own, so that no real file system's total holds a byte twice. */
  private static final FileSystem.Statistics UNCOUNTED =
      FileSystem.getStatistics("hearth-vectored", FileSystem.class);

  private VectoredReads() {}

  /** Runs in place of {@link ArrowHooks#READ_RANGES}. */
  static @Nullable Object count(Call call) {
    long asked = call.<List<FileRange>>argument(0).stream().mapToLong(FileRange::getLength).sum();
    long before = readByThisThread();
    call.proceed();
    // Some file systems do read on this thread, and one stream may pass the call on to another.
    long counted = readByThisThread() - before;
    UNCOUNTED.incrementBytesRead(Math.max(0, asked - counted));
    return null;
  }

  private static long readByThisThread() {
    return FileSystem.getAllStatistics().stream()
        .mapToLong(statistics -> statistics.getThreadStatistics().getBytesRead())
        .sum();
  }
}
