package dev.hearth.arrow.udf;

import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.Column;
import dev.hearth.arrow.column.CopyBudget;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Copies a source's or a worker's batches in pieces of bounded size, however large they are. */
final class BatchCopier {
  static final long MOST_BYTES = 16 << 20;

  private final List<SourceColumn> columns;
  private long rowsToTry = Integer.MAX_VALUE;

  BatchCopier(List<SourceColumn> columns) {
    this.columns = List.copyOf(columns);
  }

  /**
   * Copies up to {@code wanted} rows from {@code first} on: fewer if they are large, but at least
   * one.
   */
  Chunk copy(ColumnarBatch batch, int first, int wanted) {
    while (true) {
      int rows = (int) Math.min(wanted, rowsToTry);
      CopyBudget budget = rows == 1 ? CopyBudget.unlimited() : new CopyBudget(MOST_BYTES);
      try {
        List<Column> copies = new ArrayList<>();
        for (SourceColumn column : columns) {
          copies.add(column.copy(batch, first, rows, budget));
        }
        if (rows == rowsToTry && budget.spent() < MOST_BYTES / 4) {
          rowsToTry *= 2;
        }
        return new Chunk(rows, copies);
      } catch (CopyBudget.Exceeded tooMany) {
        rowsToTry = Math.max(1, rows / 4);
      }
    }
  }
}
