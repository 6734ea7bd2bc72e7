package dev.hearth.arrow.codec;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.hearth.arrow.column.Bytes;
import dev.hearth.arrow.column.Column;
import dev.hearth.arrow.column.Layout.Kind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/**
 * Serializes a column for the cache or a spill file, to be read by {@link ColumnDecoder}. Neither
 * outlives the server, so the format may change between releases.
 *
 * <p>The first byte says whether the data is compressed. The column and then each child follow: the
 * length, the null count, the validity bitmap if there are nulls, and the values.
 */
public final class ColumnEncoder {
  private final ByteArrayDataOutput out = ByteStreams.newDataOutput();
  private final boolean compress;

  private ColumnEncoder(boolean compress) {
    this.compress = compress;
  }

  public static byte[] encode(Column column, boolean compress) {
    ColumnEncoder encoder = new ColumnEncoder(compress);
    encoder.out.writeBoolean(compress);
    encoder.write(column.inArrowLayout());
    return encoder.out.toByteArray();
  }

  /** Whether compressed values of this kind go through {@link IntegerCodec}. */
  static boolean isIntegral(Kind kind) {
    return kind.width() > 0 && kind != Kind.FLOAT && kind != Kind.DOUBLE;
  }

  /** A decimal is packed as two columns of longs. */
  static int lanes(Kind kind) {
    return kind == Kind.DECIMAL ? 2 : 1;
  }

  private void write(Column column) {
    Kind kind = column.layout().kind();
    out.writeInt(column.length());
    out.writeInt(column.numNulls());
    if (column.hasNull()) {
      Blocks.write(out, column.validity(), Bytes.bitmapSize(column.length()), compress);
    }
    if (kind.isBytes()) {
      writeStrings(column);
    } else if (kind.isList()) {
      writeOffsets(column.offsets(), column.length());
    } else if (compress && isIntegral(kind)) {
      for (int lane = 0; lane < lanes(kind); lane++) {
        IntegerCodec.write(out, integers(column, lane));
      }
    } else {
      Blocks.write(out, column.data(), column.dataSize(), compress);
    }
    column.children().forEach(child -> write(child.inArrowLayout()));
  }

  private void writeStrings(Column column) {
    int[] offsets = column.offsets();
    Optional<Dictionary> found = compress ? dictionaryOf(column) : Optional.empty();
    out.writeBoolean(found.isPresent());
    if (found.isEmpty()) {
      writeOffsets(offsets, column.length());
      Blocks.write(out, column.data(), column.dataSize(), compress);
      return;
    }
    int[] rows = found.get().firstRows;
    long[] lengths =
        Arrays.stream(rows).mapToLong(row -> (long) offsets[row + 1] - offsets[row]).toArray();
    ByteBuffer words = ByteBuffer.allocate((int) Arrays.stream(lengths).sum());
    for (int row : rows) {
      words.put(column.data(), offsets[row], offsets[row + 1] - offsets[row]);
    }
    out.writeInt(rows.length);
    IntegerCodec.write(out, lengths);
    Blocks.write(out, words.array(), words.capacity(), true);
    IntegerCodec.write(out, found.get().ids);
  }

  private static Optional<Dictionary> dictionaryOf(Column strings) {
    byte[] data = strings.data();
    int[] offsets = strings.offsets();
    return Dictionary.of(
        strings.length(),
        row ->
            Murmur3_x86_32.hashUnsafeBytes(
                data,
                (long) Platform.BYTE_ARRAY_OFFSET + offsets[row],
                offsets[row + 1] - offsets[row],
                0),
        (first, second) ->
            Arrays.equals(
                data,
                offsets[first],
                offsets[first + 1],
                data,
                offsets[second],
                offsets[second + 1]));
  }

  private void writeOffsets(int[] offsets, int rows) {
    if (compress) {
      long[] spans = new long[rows];
      for (int row = 0; row < rows; row++) {
        spans[row] = (long) offsets[row + 1] - offsets[row];
      }
      IntegerCodec.write(out, spans);
    } else {
      byte[] ends = new byte[4 * rows];
      for (int row = 0; row < rows; row++) {
        Bytes.putInt(ends, row, offsets[row + 1]);
      }
      out.write(ends);
    }
  }

  /**
   * Gives a null row its neighbour's value, which compresses better than a zero among large
   * numbers.
   */
  private static long[] integers(Column column, int lane) {
    long[] values = new long[column.length()];
    int first = 0;
    while (first < values.length && column.isNullAt(first)) {
      first++;
    }
    long value = first < values.length ? integerAt(column, first, lane) : 0;
    for (int row = 0; row < values.length; row++) {
      if (!column.isNullAt(row)) {
        value = integerAt(column, row, lane);
      }
      values[row] = value;
    }
    return values;
  }

  private static long integerAt(Column column, int row, int lane) {
    return switch (column.layout().kind()) {
      case BYTE -> column.getByte(row);
      case SHORT -> column.getShort(row);
      case INT -> column.getInt(row);
      case DECIMAL -> Bytes.getLong(column.data(), 2 * row + lane);
      default -> column.getLong(row);
    };
  }
}
