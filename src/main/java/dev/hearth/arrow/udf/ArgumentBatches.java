package dev.hearth.arrow.udf;

import com.google.common.collect.AbstractIterator;
import dev.hearth.arrow.column.Chunk;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins and splits chunks of arguments into the batches that Python sees. No batch is empty. */
final class ArgumentBatches extends AbstractIterator<Chunk> {
  private final Iterator<Chunk> chunks;
  private final BatchLimits limits;
  private int targetRows;
  private Chunk current = Chunk.EMPTY;
  private int position;

  ArgumentBatches(Iterator<Chunk> chunks, BatchLimits limits) {
    this.chunks = chunks;
    this.limits = limits;
    this.targetRows = limits.firstRows();
  }

  @Override
  protected @Nullable Chunk computeNext() {
    List<Chunk.Range> pieces = new ArrayList<>();
    int rows = 0;
    long bytes = 0;
    while (rows < targetRows && bytes < limits.bytes() && hasRows()) {
      int room = targetRows - rows;
      int available = current.rows() - position;
      if (!limits.exact() && available > room && available <= targetRows) {
        break;
      }
      int count = fitting(Math.min(available, room), bytes);
      pieces.add(new Chunk.Range(current, position, count));
      bytes += current.sizeOf(position, count);
      rows += count;
      position += count;
    }
    targetRows = (int) Math.min(limits.mostRows(), 2L * targetRows);
    return pieces.isEmpty() ? endOfData() : Chunk.join(pieces);
  }

  private boolean hasRows() {
    while (position == current.rows() && chunks.hasNext()) {
      current = chunks.next();
      position = 0;
    }
    return position < current.rows();
  }

  /**
   * How many of the next rows bring the batch to its byte limit, or {@code rows} if they all fit.
   */
  private int fitting(int rows, long bytesSoFar) {
    if (bytesSoFar + current.sizeOf(position, rows) < limits.bytes()) {
      return rows;
    }
    int low = 1;
    int high = rows;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (bytesSoFar + current.sizeOf(position, middle) < limits.bytes()) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
