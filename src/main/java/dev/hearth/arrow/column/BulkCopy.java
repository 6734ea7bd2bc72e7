package dev.hearth.arrow.column;

import dev.hearth.arrow.column.Layout.Kind;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * Copies a range of rows at once from the vector classes whose memory layout is known. Every vector
 * is checked anew, since a source may return another layout than its schema implies.
 */
final class BulkCopy {
  private BulkCopy() {}

  /** Returns false, having changed nothing, if the rows must be copied one by one. */
  static boolean append(ColumnBuilder target, ColumnVector source, int from, int count) {
    if (source instanceof SharedStrings) {
      scatteredBytes(target, source, from, count);
      return true;
    }
    if (source instanceof Column column) {
      fromColumn(target, column, from, count);
      return true;
    }
    if (source instanceof OnHeapColumnVector heap) {
      return !heap.isAllNull() && fromHeap(target, heap, from, count);
    }
    // A subclass may read its Arrow vector in some other way.
    return source.getClass() == ArrowColumnVector.class
        && fromArrow(target, (ArrowColumnVector) source, from, count);
  }

  private static void fromColumn(ColumnBuilder target, Column source, int from, int count) {
    Kind kind = target.layout.kind();
    if (kind.hasOffsets()) {
      int[] offsets = source.offsets();
      int start = offsets[from];
      int span = offsets[from + count] - start;
      if (kind.isList()) {
        target.children[0].appendRange(source.getChild(0), start, span);
      } else {
        int position = target.reserveBytes(span);
        System.arraycopy(source.data(), start, target.data, position, span);
      }
      int shift = target.offsets[target.length] - start;
      for (int row = 1; row <= count; row++) {
        target.offsets[target.length + row] = offsets[from + row] + shift;
      }
    } else if (kind == Kind.BOOLEAN) {
      for (int row = 0; row < count; row++) {
        if (source.getBoolean(from + row)) {
          Bytes.setBit(target.data, target.length + row);
        }
      }
    } else {
      int width = kind.width();
      System.arraycopy(
          source.data(), from * width, target.data, target.length * width, count * width);
      for (int child = 0; child < target.children.length; child++) {
        target.children[child].appendRange(source.getChild(child), from, count);
      }
    }
    finish(target, source, from, count);
  }

  private static boolean fromArrow(
      ColumnBuilder target, ArrowColumnVector source, int from, int count) {
    Kind kind = target.layout.kind();
    ValueVector vector = source.getValueVector();
    if (count == 0 || vector.getValueCount() < from + count) {
      return false;
    }
    if (vector instanceof BaseFixedWidthVector fixed
        && kind.width() > 0
        && source.dataType().equals(target.layout.type())) {
      int width = kind.width();
      fixed
          .getDataBuffer()
          .getBytes((long) from * width, target.data, target.length * width, count * width);
    } else if (vector instanceof BaseVariableWidthVector variable
        && (kind == Kind.STRING || kind == Kind.BINARY)) {
      ArrowBuf offsets = variable.getOffsetBuffer();
      int start = offsets.getInt(4L * from);
      int span = offsets.getInt(4L * (from + count)) - start;
      int position = target.reserveBytes(span);
      variable.getDataBuffer().getBytes(start, target.data, position, span);
      for (int row = 1; row <= count; row++) {
        target.offsets[target.length + row] = offsets.getInt(4L * (from + row)) - start + position;
      }
    } else {
      return false;
    }
    finish(target, source, from, count);
    return true;
  }

  private static boolean fromHeap(
      ColumnBuilder target, OnHeapColumnVector source, int from, int count) {
    Kind kind = target.layout.kind();
    if (kind == Kind.STRING || kind == Kind.BINARY) {
      if (!adjacentBytes(target, source, from, count)) {
        scatteredBytes(target, source, from, count);
      }
      return true;
    }
    // In a null row, the dictionary id is left over from an earlier batch and may be out of range.
    if (source.hasDictionary() && source.hasNull()) {
      return false;
    }
    switch (kind) {
      case LONG -> longs(target.data, target.length, source, from, count);
      case DOUBLE -> doubles(target.data, target.length, source, from, count);
      case INT -> ints(target.data, target.length, source, from, count);
      case FLOAT -> floats(target.data, target.length, source, from, count);
      default -> {
        return false;
      }
    }
    finish(target, source, from, count);
    return true;
  }

  private static void longs(byte[] data, int at, OnHeapColumnVector source, int from, int count) {
    for (int row = 0; row < count; row++) {
      Bytes.putLong(data, at + row, source.getLong(from + row));
    }
  }

  private static void doubles(byte[] data, int at, OnHeapColumnVector source, int from, int count) {
    for (int row = 0; row < count; row++) {
      Bytes.putLong(data, at + row, Double.doubleToRawLongBits(source.getDouble(from + row)));
    }
  }

  private static void ints(byte[] data, int at, OnHeapColumnVector source, int from, int count) {
    for (int row = 0; row < count; row++) {
      Bytes.putInt(data, at + row, source.getInt(from + row));
    }
  }

  private static void floats(byte[] data, int at, OnHeapColumnVector source, int from, int count) {
    for (int row = 0; row < count; row++) {
      Bytes.putInt(data, at + row, Float.floatToRawIntBits(source.getFloat(from + row)));
    }
  }

  /**
   * Copies the strings in one piece if they are adjacent, as they are for a Parquet page without a
   * dictionary.
   */
  private static boolean adjacentBytes(
      ColumnBuilder target, OnHeapColumnVector source, int from, int count) {
    if (source.hasDictionary()) {
      return false;
    }
    int position = target.offsets[target.length];
    int start = 0;
    int span = 0;
    for (int row = 0; row < count; row++) {
      if (!source.isNullAt(from + row)) {
        int offset = source.getArrayOffset(from + row);
        if (span == 0) {
          start = offset;
        } else if (offset != start + span) {
          return false;
        }
        span += source.getArrayLength(from + row);
      }
      target.offsets[target.length + row + 1] = position + span;
    }
    target.reserveBytes(span);
    WritableColumnVector bytes = source.arrayData();
    bytes.getByteBuffer(start, span).get(target.data, position, span);
    finish(target, source, from, count);
    return true;
  }

  private static void scatteredBytes(
      ColumnBuilder target, ColumnVector source, int from, int count) {
    for (int row = from; row < from + count; row++) {
      if (source.isNullAt(row)) {
        target.appendNull();
      } else {
        target.appendBytes(source.getUTF8String(row));
      }
    }
  }

  private static void finish(ColumnBuilder target, ColumnVector source, int from, int count) {
    if (source.hasNull()) {
      for (int row = 0; row < count; row++) {
        if (source.isNullAt(from + row)) {
          target.markNull(target.length + row);
        }
      }
    }
    target.length += count;
  }
}
