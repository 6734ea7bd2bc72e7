package dev.hearth.arrow.udf;

import java.io.Serializable;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.sql.internal.SQLConf;

/**
 * How large the batches to and from Python are.
 *
 * @param firstRows a task's first batch ends once it has this many rows, and each next has twice
 *     the target, so that an early {@code limit} waits no longer than in Spark
 * @param mostRows where the target stops growing
 * @param exact whether the target is the user's, and so a limit. Otherwise a batch also takes the
 *     rest of the source's batch, which saves cutting columns
 * @param bytes a batch ends with the row that brings it to this size
 */
record BatchLimits(int firstRows, int mostRows, boolean exact, long bytes) implements Serializable {
  /**
   * A call of a vectorized UDF has a fixed cost, which matters at Spark's 10,000 rows. At 65,536 a
   * column of longs would be too large for the young generation of G1 in a small heap.
   */
  private static final int VECTORIZED_ROWS = 60_000;

  static BatchLimits of(SQLConf conf, int evalType) {
    int rows =
        conf.arrowMaxRecordsPerBatch() > 0 ? conf.arrowMaxRecordsPerBatch() : Integer.MAX_VALUE;
    boolean exact = conf.contains(SQLConf.ARROW_EXECUTION_MAX_RECORDS_PER_BATCH().key());
    boolean grows = !exact && evalType != PythonEvalType.SQL_ARROW_BATCHED_UDF();
    return new BatchLimits(
        rows, grows ? VECTORIZED_ROWS : rows, exact, conf.arrowMaxBytesPerBatch());
  }
}
