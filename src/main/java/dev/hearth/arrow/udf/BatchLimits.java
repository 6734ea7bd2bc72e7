package dev.hearth.arrow.udf;

import dev.hearth.arrow.column.Layout;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.sql.internal.SQLConf;

/**
 * The size of the batches that are sent to Python.
 *
 * @param firstRows the most rows in a task's first batch. The limit doubles with each batch, so an
 *     early {@code limit} waits no longer than in Spark
 * @param mostRows where the doubling stops
 * @param exact whether each batch is filled to the row count that the user set. Otherwise it ends
 *     with the last source batch that fits, which avoids splitting columns
 * @param bytes a batch ends with the row that brings it to this size
 */
record BatchLimits(int firstRows, int mostRows, boolean exact, long bytes) implements Serializable {
  /**
   * A call of a vectorized UDF has a fixed cost, which matters at Spark's 10,000 rows. At 65,536 a
   * column of longs would be too large for the young generation of G1 in a small heap.
   */
  private static final int VECTORIZED_ROWS = 60_000;

  private static final long LEAST_BYTES = 4 << 20;
  private static final int BATCHES_IN_A_CORES_HEAP = 32;

  static BatchLimits of(SQLConf conf, int evalType, List<Layout> results) {
    int rows =
        conf.arrowMaxRecordsPerBatch() > 0 ? conf.arrowMaxRecordsPerBatch() : Integer.MAX_VALUE;
    boolean exact = conf.contains(SQLConf.ARROW_EXECUTION_MAX_RECORDS_PER_BATCH().key());
    // A variable-width result could be of any size, so its batches never exceed Spark's row count.
    boolean grows =
        !exact
            && evalType != PythonEvalType.SQL_ARROW_BATCHED_UDF()
            && results.stream().allMatch(Layout::hasFixedWidth);
    return new BatchLimits(
        rows, grows ? VECTORIZED_ROWS : rows, exact, conf.arrowMaxBytesPerBatch());
  }

  /**
   * Lowers the byte limit to fit the calling JVM. Spark builds its batches off the heap, but this
   * operator builds them on it.
   */
  BatchLimits withinThisHeap() {
    Runtime jvm = Runtime.getRuntime();
    long share = jvm.maxMemory() / jvm.availableProcessors() / BATCHES_IN_A_CORES_HEAP;
    return new BatchLimits(
        firstRows, mostRows, exact, Math.min(bytes, Math.max(share, LEAST_BYTES)));
  }
}
