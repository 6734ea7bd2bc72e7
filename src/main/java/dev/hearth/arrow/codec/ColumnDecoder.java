package dev.hearth.arrow.codec;

import dev.hearth.arrow.column.Bytes;
import dev.hearth.arrow.column.Column;
import dev.hearth.arrow.column.Layout;
import dev.hearth.arrow.column.Layout.Kind;
import dev.hearth.arrow.column.SharedStrings;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.unsafe.types.UTF8String;

/** Reads what {@link ColumnEncoder} wrote. It reuses scratch space, so each task needs its own. */
public final class ColumnDecoder {
  private static final byte[] NO_BYTES = {};
  private static final int[] NO_OFFSETS = {};

  private final IntegerCodec integers = new IntegerCodec();

  public Column decode(Layout layout, byte[] encoded) {
    ByteBuffer in = ByteBuffer.wrap(encoded);
    boolean compressed = in.get() != 0;
    return read(layout, in, compressed);
  }

  private Column read(Layout layout, ByteBuffer in, boolean compressed) {
    Kind kind = layout.kind();
    int rows = in.getInt();
    int nullCount = in.getInt();
    byte[] validity = nullCount > 0 ? Blocks.read(in, Bytes.bitmapSize(rows)) : NO_BYTES;
    int[] offsets = NO_OFFSETS;
    byte[] data = NO_BYTES;
    if (kind.isBytes() && in.get() != 0) {
      Column strings = new SharedStrings(layout, readFromDictionary(in, rows, validity));
      return kind == Kind.STRING ? strings : strings.inArrowLayout();
    } else if (kind.hasOffsets()) {
      offsets = readOffsets(in, rows, compressed);
      data = kind.isBytes() ? Blocks.read(in, offsets[rows]) : NO_BYTES;
    } else if (compressed && ColumnEncoder.isIntegral(kind)) {
      data = new byte[rows * kind.width()];
      for (int lane = 0; lane < ColumnEncoder.lanes(kind); lane++) {
        store(integers.read(in, rows), rows, kind, lane, data);
      }
    } else {
      data = Blocks.read(in, kind == Kind.BOOLEAN ? Bytes.bitmapSize(rows) : rows * kind.width());
    }
    List<Column> children = new ArrayList<>();
    for (Layout child : layout.children()) {
      children.add(read(child, in, compressed));
    }
    return new Column(layout, rows, nullCount, validity, offsets, data, children);
  }

  private int[] readOffsets(ByteBuffer in, int rows, boolean compressed) {
    int[] offsets = new int[rows + 1];
    if (compressed) {
      long[] spans = integers.read(in, rows);
      int end = 0;
      for (int row = 0; row < rows; row++) {
        end += (int) spans[row];
        offsets[row + 1] = end;
      }
    } else {
      for (int row = 0; row < rows; row++) {
        offsets[row + 1] = Integer.reverseBytes(in.getInt());
      }
    }
    return offsets;
  }

  private UTF8String[] readFromDictionary(ByteBuffer in, int rows, byte[] validity) {
    UTF8String[] words = new UTF8String[in.getInt()];
    int[] starts = readOffsets(in, words.length, true);
    byte[] bytes = Blocks.read(in, starts[words.length]);
    for (int id = 0; id < words.length; id++) {
      words[id] = UTF8String.fromBytes(bytes, starts[id], starts[id + 1] - starts[id]);
    }
    long[] ids = integers.read(in, rows);
    UTF8String[] values = new UTF8String[rows];
    for (int row = 0; row < rows; row++) {
      if (validity.length == 0 || Bytes.getBit(validity, row)) {
        values[row] = words[(int) ids[row]];
      }
    }
    return values;
  }

  private static void store(long[] values, int rows, Kind kind, int lane, byte[] data) {
    switch (kind) {
      case BYTE -> {
        for (int row = 0; row < rows; row++) {
          data[row] = (byte) values[row];
        }
      }
      case SHORT -> {
        for (int row = 0; row < rows; row++) {
          Bytes.putShort(data, row, (short) values[row]);
        }
      }
      case INT -> {
        for (int row = 0; row < rows; row++) {
          Bytes.putInt(data, row, (int) values[row]);
        }
      }
      case DECIMAL -> {
        for (int row = 0; row < rows; row++) {
          Bytes.putLong(data, 2 * row + lane, values[row]);
        }
      }
      default ->
          ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(values, 0, rows);
    }
  }
}
