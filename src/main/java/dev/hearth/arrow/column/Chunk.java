package dev.hearth.arrow.column;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Some rows, as immutable columns. A chunk can have rows but no columns.
 *
 * <p>The methods that run for every chunk avoid streams, which are slow until the JIT has compiled
 * them.
 */
public record Chunk(int rows, List<Column> columns) {
  public static final Chunk EMPTY = new Chunk(0, List.of());

  public Chunk {
    columns = List.copyOf(columns);
  }

  /** Some consecutive rows of a chunk. */
  public record Range(Chunk chunk, int from, int count) {}

  /** The rows of one or more ranges with the same layouts, in order. */
  public static Chunk join(List<Range> ranges) {
    Range first = ranges.get(0);
    if (ranges.size() == 1) {
      return first.chunk.slice(first.from, first.count);
    }
    List<Layout> layouts = first.chunk.columns.stream().map(Column::layout).toList();
    ChunkBuilder builder = new ChunkBuilder(layouts, ranges.stream().mapToInt(Range::count).sum());
    ranges.forEach(builder::append);
    return builder.build();
  }

  public Chunk slice(int from, int count) {
    if (count == rows) {
      return this;
    }
    CopyBudget any = CopyBudget.unlimited();
    return new Chunk(
        count, Lists.transform(columns, one -> Column.of(one.layout(), one, from, count, any)));
  }

  /** These columns, followed by those of another chunk with the same number of rows. */
  public Chunk beside(Chunk other) {
    List<Column> both = new ArrayList<>(columns);
    both.addAll(other.columns);
    return new Chunk(rows, both);
  }

  public Chunk select(List<Integer> ordinals) {
    return new Chunk(rows, Lists.transform(ordinals, columns::get));
  }

  /** The bytes that some rows take in an Arrow batch. */
  public long sizeOf(int from, int count) {
    long size = 0;
    for (Column column : columns) {
      size += column.sizeOf(from, count);
    }
    return size;
  }

  /** The heap that this chunk keeps alive, at most. */
  public long retainedSize() {
    long size = 64;
    for (Column column : columns) {
      size += column.retainedSize();
    }
    return size;
  }

  public ColumnarBatch toBatch() {
    return new ColumnarBatch(columns.toArray(ColumnVector[]::new), rows);
  }
}
