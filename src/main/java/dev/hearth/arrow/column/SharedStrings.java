package dev.hearth.arrow.column;

import java.util.List;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Strings from a dictionary, as a reference for each row and not yet in Arrow's layout.
 *
 * <p>Most such columns only pass by Python. Copying their bytes, and then making a {@code
 * UTF8String} for each row, would cost more than all the rest of a trivial vectorized UDF.
 */
public final class SharedStrings extends Column {
  /** A reference, and a string object in case no other row shares it. */
  private static final int ROW_OVERHEAD = 64;

  private final UTF8String[] values;
  private final long bytes;

  /** Nobody may change the array, in which null stands for SQL's, or the strings' bytes. */
  public SharedStrings(Layout layout, UTF8String[] values) {
    this(layout, values, Totals.of(values, 0, values.length));
  }

  private SharedStrings(Layout layout, UTF8String[] values, Totals totals) {
    super(layout, values.length, totals.nulls(), new byte[0], new int[0], new byte[0], List.of());
    this.values = values;
    this.bytes = totals.bytes();
  }

  @Override
  public Column inArrowLayout() {
    ColumnBuilder builder = new ColumnBuilder(layout(), values.length, CopyBudget.unlimited());
    builder.reserveBytes(bytes);
    builder.appendRange(this, 0, values.length);
    return builder.build();
  }

  @Override
  public long sizeOf(int from, int count) {
    long size = count == values.length ? bytes : Totals.of(values, from, count).bytes();
    return Bytes.bitmapSize(count) + 4L * count + size;
  }

  @Override
  public long retainedSize() {
    return super.retainedSize() + bytes + (long) ROW_OVERHEAD * values.length;
  }

  @Override
  public boolean isNullAt(int row) {
    return values[row] == null;
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return values[row];
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return isNullAt(row) ? null : values[row].getBytes().clone();
  }

  private record Totals(int nulls, long bytes) {
    static Totals of(UTF8String[] values, int from, int count) {
      int nulls = 0;
      long bytes = 0;
      for (int row = from; row < from + count; row++) {
        if (values[row] == null) {
          nulls++;
        } else {
          bytes += values[row].numBytes();
        }
      }
      return new Totals(nulls, bytes);
    }
  }
}
