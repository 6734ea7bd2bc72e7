package dev.hearth.arrow.column;

import dev.hearth.arrow.column.Layout.Kind;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.array.ByteArrayMethods;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/** Builds one {@link Column}, from single values or from ranges of vectors. */
final class ColumnBuilder {
  private static final byte[] NO_BYTES = {};
  private static final int[] NO_OFFSETS = {};

  // BulkCopy writes to the buffers, after it has reserved room in them.
  final Layout layout;
  final ColumnBuilder[] children;
  int length;
  int[] offsets = NO_OFFSETS;
  byte[] data = NO_BYTES;

  private final Kind kind;
  private final CopyBudget budget;
  private int capacity;
  private int nullCount;
  private byte[] validity = NO_BYTES;

  ColumnBuilder(Layout layout, int expectedRows, CopyBudget budget) {
    this.budget = budget;
    this.layout = layout;
    this.kind = layout.kind();
    this.children = new ColumnBuilder[layout.children().size()];
    for (int child = 0; child < children.length; child++) {
      children[child] =
          new ColumnBuilder(layout.children().get(child), kind.isList() ? 0 : expectedRows, budget);
    }
    resize(expectedRows);
  }

  /** Hands the buffers over, so the builder must not be used again. */
  Column build() {
    List<Column> built =
        children.length == 0
            ? List.of()
            : Arrays.stream(children).map(ColumnBuilder::build).toList();
    return new Column(layout, length, nullCount, validity, offsets, data, built);
  }

  /** About how many bytes the values so far take. */
  long size() {
    long size = kind.hasOffsets() ? 4L * length : (long) length * Math.max(1, kind.width());
    for (ColumnBuilder child : children) {
      size += child.size();
    }
    return kind.isBytes() ? size + offsets[length] : size;
  }

  void appendRange(ColumnVector source, int from, int count) {
    reserveRows(count);
    if (!BulkCopy.append(this, source, from, count)) {
      appendAll(new ColumnarArray(source, from, count));
    }
  }

  void append(SpecializedGetters values, int index) {
    if (kind == Kind.NULL || values.isNullAt(index)) {
      appendNull();
      return;
    }
    reserveRows(1);
    switch (kind) {
      case BOOLEAN -> {
        if (values.getBoolean(index)) {
          Bytes.setBit(data, length);
        }
      }
      case BYTE -> data[length] = values.getByte(index);
      case SHORT -> Bytes.putShort(data, length, values.getShort(index));
      case INT -> Bytes.putInt(data, length, values.getInt(index));
      case LONG -> Bytes.putLong(data, length, values.getLong(index));
      case FLOAT -> Bytes.putInt(data, length, Float.floatToRawIntBits(values.getFloat(index)));
      case DOUBLE ->
          Bytes.putLong(data, length, Double.doubleToRawLongBits(values.getDouble(index)));
      case STRING -> putBytes(values.getUTF8String(index));
      default -> putComposite(values, index);
    }
    length++;
  }

  private void putComposite(SpecializedGetters values, int index) {
    switch (kind) {
      case BINARY -> putBytes(UTF8String.fromBytes(values.getBinary(index)));
      case SPATIAL -> putBytes(UTF8String.fromBytes(values.getBinaryView(index).getBytes()));
      case DECIMAL -> {
        DecimalType type = (DecimalType) layout.type();
        putDecimal(values.getDecimal(index, type.precision(), type.scale()), type);
      }
      case INTERVAL -> {
        CalendarInterval interval = values.getInterval(index);
        Bytes.putInt(children[0].nextSlot(), length, interval.months);
        Bytes.putInt(children[1].nextSlot(), length, interval.days);
        Bytes.putLong(children[2].nextSlot(), length, interval.microseconds);
      }
      case VARIANT -> {
        VariantVal variant = values.getVariant(index);
        children[0].appendBytes(UTF8String.fromBytes(variant.getValue()));
        children[1].appendBytes(UTF8String.fromBytes(variant.getMetadata()));
      }
      case STRUCT -> {
        InternalRow struct = values.getStruct(index, children.length);
        for (int field = 0; field < children.length; field++) {
          children[field].append(struct, field);
        }
      }
      case ARRAY -> {
        children[0].appendAll(values.getArray(index));
        offsets[length + 1] = children[0].length;
      }
      case MAP -> {
        MapData map = values.getMap(index);
        ColumnBuilder entries = children[0];
        entries.reserveRows(map.numElements());
        entries.children[0].appendAll(map.keyArray());
        entries.children[1].appendAll(map.valueArray());
        entries.length += map.numElements();
        offsets[length + 1] = entries.length;
      }
      default -> throw new IllegalStateException("Not a composite: " + kind);
    }
  }

  private void appendAll(ArrayData values) {
    for (int index = 0, count = values.numElements(); index < count; index++) {
      append(values, index);
    }
  }

  void appendNull() {
    reserveRows(1);
    markNull(length);
    if (kind.hasOffsets()) {
      offsets[length + 1] = offsets[length];
    } else {
      for (ColumnBuilder child : children) {
        child.appendNull();
      }
    }
    length++;
  }

  void appendBytes(UTF8String bytes) {
    reserveRows(1);
    putBytes(bytes);
    length++;
  }

  void markNull(int row) {
    if (nullCount++ == 0) {
      growValidity();
    }
    Bytes.clearBit(validity, row);
  }

  /** Makes room for more bytes of strings, and returns where they start. */
  int reserveBytes(long count) {
    int start = offsets[length];
    if (start + count > data.length) {
      budget.spend(Math.max(start + count - data.length, data.length));
      data = Arrays.copyOf(data, grown(data.length, start + count, 1));
    }
    return start;
  }

  void reserveRows(int count) {
    if (count > capacity - length) {
      resize(grown(capacity, (long) length + count, Math.max(kind.width(), 4)));
    }
  }

  private byte[] nextSlot() {
    reserveRows(1);
    length++;
    return data;
  }

  private void putBytes(UTF8String bytes) {
    int start = reserveBytes(bytes.numBytes());
    bytes.writeToMemory(data, Platform.BYTE_ARRAY_OFFSET + (long) start);
    offsets[length + 1] = start + bytes.numBytes();
  }

  private void putDecimal(Decimal value, DecimalType type) {
    // Spark's own row and Arrow writers also store a value that does not fit as null.
    if (!value.changePrecision(type.precision(), type.scale())) {
      markNull(length);
    } else if (type.precision() <= Decimal.MAX_LONG_DIGITS()) {
      long unscaled = value.toUnscaledLong();
      Bytes.putLong(data, 2 * length, unscaled);
      Bytes.putLong(data, 2 * length + 1, unscaled >> 63);
    } else {
      BigInteger unscaled = value.toJavaBigDecimal().unscaledValue();
      Bytes.putLong(data, 2 * length, unscaled.longValue());
      Bytes.putLong(data, 2 * length + 1, unscaled.shiftRight(64).longValue());
    }
  }

  private void resize(int rows) {
    int bytesEach = kind.hasOffsets() ? Integer.BYTES : Math.max(1, kind.width());
    budget.spend((long) (rows - capacity) * bytesEach);
    capacity = rows;
    if (kind.hasOffsets()) {
      offsets = Arrays.copyOf(offsets, rows + 1);
    } else {
      int size = kind == Kind.BOOLEAN ? Bytes.bitmapSize(rows) : rows * kind.width();
      data = Arrays.copyOf(data, size);
    }
    if (nullCount > 0) {
      growValidity();
    }
  }

  private void growValidity() {
    int known = validity.length;
    validity = Arrays.copyOf(validity, Bytes.bitmapSize(capacity));
    Arrays.fill(validity, known, validity.length, (byte) 0xFF);
  }

  private static int grown(int current, long needed, int bytesEach) {
    long most = ByteArrayMethods.MAX_ROUNDED_ARRAY_LENGTH / bytesEach;
    if (needed > most) {
      throw new IllegalStateException("One value needs more than 2 GiB.");
    }
    return (int) Math.min(most, Math.max(needed, 2L * current));
  }
}
