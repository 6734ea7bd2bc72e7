package dev.hearth.arrow.column;

import dev.hearth.arrow.column.Layout.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * An immutable column in Arrow's layout, on the heap.
 *
 * <p>Spark's own vectors belong to their producer, which overwrites or frees them with its next
 * batch. Nobody writes to or frees a {@code Column}, so it can be kept by reference. Its buffers
 * are shared, not copied, and may be longer than their contents.
 */
public sealed class Column extends ColumnVector permits SharedStrings {
  private static final int OBJECT_OVERHEAD = 128;

  /**
   * G1 may treat an array of this size as humongous, and round it up to whole regions, which can
   * double its cost.
   */
  private static final int LARGE_ARRAY = 512 * 1024;

  private final Layout layout;
  private final int length;
  private final int nullCount;
  private final byte[] validity;
  private final int[] offsets;
  private final byte[] data;
  private final List<Column> children;

  /**
   * Buffers that the layout does not use are empty. The validity buffer may be empty if there are
   * no nulls.
   */
  public Column(
      Layout layout,
      int length,
      int nullCount,
      byte[] validity,
      int[] offsets,
      byte[] data,
      List<Column> children) {
    // Given a type, the superclass would walk it to replace user-defined types. The layout has
    // already done that.
    super(null);
    this.type = layout.type();
    this.layout = layout;
    this.length = length;
    this.nullCount = nullCount;
    this.validity = validity;
    this.offsets = offsets;
    this.data = data;
    this.children = List.copyOf(children);
  }

  /** Some rows of any vector, as a column that stays valid whatever happens to that vector. */
  public static Column of(
      Layout layout, ColumnVector source, int from, int count, CopyBudget budget) {
    if (source instanceof Column column && from == 0 && count == column.length) {
      return column;
    }
    ColumnBuilder builder = new ColumnBuilder(layout, count, budget);
    builder.appendRange(source, from, count);
    return builder.build();
  }

  public Layout layout() {
    return layout;
  }

  public int length() {
    return length;
  }

  /** The same rows, with buffers that hold them. Ask for this before reading any buffer. */
  public Column inArrowLayout() {
    return this;
  }

  public byte[] validity() {
    return validity;
  }

  public int[] offsets() {
    return offsets;
  }

  public byte[] data() {
    return data;
  }

  /** How many bytes of {@link #data()} are in use. */
  public int dataSize() {
    Kind kind = layout.kind();
    if (kind == Kind.BOOLEAN) {
      return Bytes.bitmapSize(length);
    }
    return kind.isBytes() ? offsets[length] : length * kind.width();
  }

  public List<Column> children() {
    return children;
  }

  /** The bytes that some rows take in an Arrow batch. */
  public long sizeOf(int from, int count) {
    Kind kind = layout.kind();
    long size = Bytes.bitmapSize(count) * (kind == Kind.BOOLEAN ? 2L : 1L);
    if (kind.hasOffsets()) {
      int start = offsets[from];
      int span = offsets[from + count] - start;
      return size + 4L * count + (kind.isList() ? getChild(0).sizeOf(start, span) : span);
    }
    for (Column child : children) {
      size += child.sizeOf(from, count);
    }
    return size + (long) count * kind.width();
  }

  /** The heap that this column keeps alive, at most. */
  public long retainedSize() {
    long size = heapOf(validity.length) + heapOf(4L * offsets.length) + heapOf(data.length);
    for (Column child : children) {
      size += child.retainedSize();
    }
    return size + OBJECT_OVERHEAD;
  }

  private static long heapOf(long arrayBytes) {
    return arrayBytes < LARGE_ARRAY ? arrayBytes : 2 * arrayBytes;
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return nullCount > 0;
  }

  @Override
  public int numNulls() {
    return nullCount;
  }

  @Override
  public boolean isNullAt(int row) {
    return nullCount > 0 && !Bytes.getBit(validity, row);
  }

  @Override
  public boolean getBoolean(int row) {
    return Bytes.getBit(data, row);
  }

  @Override
  public byte getByte(int row) {
    return data[row];
  }

  @Override
  public short getShort(int row) {
    return Bytes.getShort(data, row);
  }

  @Override
  public int getInt(int row) {
    return Bytes.getInt(data, row);
  }

  @Override
  public long getLong(int row) {
    return Bytes.getLong(data, row);
  }

  @Override
  public float getFloat(int row) {
    return Float.intBitsToFloat(getInt(row));
  }

  @Override
  public double getDouble(int row) {
    return Double.longBitsToDouble(getLong(row));
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    long low = Bytes.getLong(data, 2 * row);
    if (precision <= Decimal.MAX_LONG_DIGITS()) {
      return Decimal.createUnsafe(low, precision, scale);
    }
    long high = Bytes.getLong(data, 2 * row + 1);
    BigInteger unscaled =
        high == low >> 63
            ? BigInteger.valueOf(low)
            : new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    return Decimal.apply(new BigDecimal(unscaled, scale), precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : UTF8String.fromBytes(data, offsets[row], span(row));
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return isNullAt(row) ? null : Arrays.copyOfRange(data, offsets[row], offsets[row + 1]);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row) ? null : new ColumnarArray(getChild(0), offsets[row], span(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    if (isNullAt(row)) {
      return null;
    }
    Column entries = getChild(0);
    return new ColumnarMap(entries.getChild(0), entries.getChild(1), offsets[row], span(row));
  }

  @Override
  public Column getChild(int ordinal) {
    return children.get(ordinal);
  }

  private int span(int row) {
    return offsets[row + 1] - offsets[row];
  }
}
