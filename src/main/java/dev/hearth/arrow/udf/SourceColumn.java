package dev.hearth.arrow.udf;

import dev.hearth.arrow.column.Column;
import dev.hearth.arrow.column.CopyBudget;
import dev.hearth.arrow.column.Layout;
import dev.hearth.arrow.column.SharedStrings;
import dev.hearth.spark.hooks.inventory.ArrowHooks;
import org.apache.parquet.column.Dictionary;
import org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Copies one column of a source's batches. Each word of a Parquet dictionary is copied once. */
final class SourceColumn {
  private final Layout layout;
  private final int ordinal;
  private @Nullable Dictionary dictionary;
  private UTF8String[] words = {};
  private long wordBytes;

  SourceColumn(Layout layout, int ordinal) {
    this.layout = layout;
    this.ordinal = ordinal;
  }

  /** There must be rows to copy. */
  Column copy(ColumnarBatch batch, int first, int rows, CopyBudget budget) {
    ColumnVector vector = batch.column(ordinal);
    if (layout.kind() == Layout.Kind.STRING && vector instanceof WritableColumnVector writable) {
      Dictionary current =
          ArrowHooks.VECTORS_DICTIONARY.of(writable) instanceof ParquetDictionary wrapper
              ? ArrowHooks.PARQUET_DICTIONARY.of(wrapper)
              : null;
      if (current != null) {
        if (current != dictionary || wordBytes > BatchCopier.MOST_BYTES) {
          dictionary = current;
          words = new UTF8String[current.getMaxId() + 1];
          wordBytes = 0;
        }
        Column shared = new SharedStrings(layout, lookUp(writable, first, rows, budget));
        // On its way to Python or to a spill file, each row gets its own copy of its word.
        budget.spend(shared.sizeOf(0, rows));
        return shared;
      }
    }
    return Column.of(layout, vector, first, rows, budget);
  }

  private UTF8String[] lookUp(WritableColumnVector vector, int first, int rows, CopyBudget budget) {
    WritableColumnVector ids = vector.getDictionaryIds();
    boolean hasNull = vector.hasNull();
    UTF8String[] values = new UTF8String[rows];
    for (int row = first; row < first + rows; row++) {
      if (!hasNull || !vector.isNullAt(row)) {
        int id = ids.getDictId(row);
        if (words[id] == null) {
          words[id] = vector.getUTF8String(row).copy();
          wordBytes += words[id].numBytes();
          budget.spend(words[id].numBytes());
        }
        values[row - first] = words[id];
      }
    }
    return values;
  }
}
