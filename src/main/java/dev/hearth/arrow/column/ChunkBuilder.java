package dev.hearth.arrow.column;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;

/** Builds one {@link Chunk}, from rows or from other chunks. */
public final class ChunkBuilder {
  /** A chunk is full at about this many bytes, however few rows it has. */
  private static final long FULL_SIZE = 4 << 20;

  private final ColumnBuilder[] columns;
  private final ColumnBuilder[] variableColumns;
  private final int fixedRowSize;
  private int rows;

  public ChunkBuilder(List<Layout> layouts, int expectedRows) {
    fixedRowSize = layouts.stream().mapToInt(layout -> layout.kind().width()).sum();
    columns =
        layouts.stream()
            .map(layout -> new ColumnBuilder(layout, expectedRows, CopyBudget.unlimited()))
            .toArray(ColumnBuilder[]::new);
    variableColumns =
        Arrays.stream(columns)
            .filter(column -> column.layout.kind().width() == 0)
            .toArray(ColumnBuilder[]::new);
  }

  /**
   * A builder with initial room for that many rows, or for fewer if they would exceed a full chunk.
   */
  public static ChunkBuilder forAtMost(int rows, List<Layout> layouts) {
    long rowSize = 1 + layouts.stream().mapToLong(Layout::reservedRowSize).sum();
    return new ChunkBuilder(layouts, (int) Math.min(rows, FULL_SIZE / rowSize + 1));
  }

  public void append(InternalRow row) {
    for (int column = 0; column < columns.length; column++) {
      columns[column].append(row, column);
    }
    rows++;
  }

  /** Appends only the fields of the row that are at the given ordinals. */
  public void append(InternalRow row, int[] ordinals) {
    for (int column = 0; column < columns.length; column++) {
      columns[column].append(row, ordinals[column]);
    }
    rows++;
  }

  void append(Chunk.Range range) {
    for (int column = 0; column < columns.length; column++) {
      columns[column].appendRange(range.chunk().columns().get(column), range.from(), range.count());
    }
    rows += range.count();
  }

  public int rows() {
    return rows;
  }

  public boolean isFull() {
    long size = (long) rows * fixedRowSize;
    for (ColumnBuilder column : variableColumns) {
      size += column.size();
    }
    return size >= FULL_SIZE;
  }

  /** Hands the buffers over, so the builder must not be used again. */
  public Chunk build() {
    return new Chunk(rows, Arrays.stream(columns).map(ColumnBuilder::build).toList());
  }
}
