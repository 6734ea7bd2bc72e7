package dev.hearth.arrow.udf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Gives the rows (n, "s" + n), in batches of which every third is empty. */
final class UnrulyReader implements PartitionReader<ColumnarBatch> {
  static final int ROWS = 400_000;
  private static final int BATCH_ROWS = 2500;

  enum Habit {
    /** Fills the vectors of a batch with rubbish, and frees them, before it gives the next. */
    OVERWRITES_AND_FREES,
    /** Changes between Arrow's two string layouts, and gives some ids in another kind of vector. */
    CHANGES_LAYOUT,
    /** Expects its reader to free each batch. */
    LEAVES_FREEING_TO_THE_READER
  }

  private final BufferAllocator allocator =
      ArrowUtils.rootAllocator().newChildAllocator("unruly", 0, Long.MAX_VALUE);
  private final Habit habit;
  private final List<FieldVector> vectors = new ArrayList<>();
  private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);
  private int batches;
  private int nextId;

  UnrulyReader(Habit habit) {
    this.habit = habit;
  }

  @Override
  public boolean next() {
    if (habit != Habit.LEAVES_FREEING_TO_THE_READER) {
      for (FieldVector vector : vectors) {
        vector.getDataBuffer().setOne(0L, vector.getDataBuffer().capacity());
      }
      batch.close();
    }
    vectors.clear();
    batch = fill(++batches % 3 == 0 ? 0 : Math.min(BATCH_ROWS, ROWS - nextId));
    nextId += batch.numRows();
    return nextId < ROWS || batch.numRows() > 0;
  }

  private ColumnarBatch fill(int rows) {
    boolean changed = habit == Habit.CHANGES_LAYOUT && batches % 2 == 0;
    VariableWidthFieldVector texts =
        changed ? new LargeVarCharVector("s", allocator) : new VarCharVector("s", allocator);
    for (int row = 0; row < rows; row++) {
      texts.setSafe(row, ("s" + (nextId + row)).getBytes(UTF_8));
    }
    texts.setValueCount(rows);
    vectors.add(texts);
    ColumnVector ids = changed ? sparkIds(rows) : arrowIds(rows);
    return new ColumnarBatch(new ColumnVector[] {ids, new ArrowColumnVector(texts)}, rows);
  }

  private ColumnVector sparkIds(int rows) {
    OffHeapColumnVector ids = new OffHeapColumnVector(BATCH_ROWS, DataTypes.LongType);
    for (int row = 0; row < rows; row++) {
      ids.putLong(row, (long) nextId + row);
    }
    return ids;
  }

  private ColumnVector arrowIds(int rows) {
    BigIntVector ids = new BigIntVector("id", allocator);
    for (int row = 0; row < rows; row++) {
      ids.setSafe(row, (long) nextId + row);
    }
    ids.setValueCount(rows);
    vectors.add(ids);
    return new ArrowColumnVector(ids);
  }

  @Override
  public ColumnarBatch get() {
    return batch;
  }

  /** Throws if an earlier batch was never freed. */
  @Override
  public void close() {
    batch.close();
    allocator.close();
  }
}
