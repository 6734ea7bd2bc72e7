package dev.hearth.arrow.codec;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Compresses integers. LZ4 alone leaves consecutive longs at four bytes each, where Spark's default
 * cache needs one.
 *
 * <p>The values are encoded as offsets from their minimum, deltas, runs or dictionary ids,
 * whichever is smallest. The encoded longs are split into eight byte planes (all first bytes, all
 * second bytes, and so on), and only the planes that vary are stored.
 */
final class IntegerCodec {
  private static final byte FROM_MINIMUM = 0;
  private static final byte DIFFERENCES = 1;
  private static final byte DICTIONARY = 2;
  private static final byte RUNS = 3;
  private static final int HEADER_SIZE = 64;

  private long[] decoded = new long[0];
  private byte[] plane = new byte[0];

  static void write(ByteArrayDataOutput out, long[] values) {
    byte[] best = packed(values);
    // An id takes up to two bytes, so a dictionary gains little on values of three.
    if (best.length > 3L * values.length + HEADER_SIZE) {
      byte[] direct = best;
      best =
          Dictionary.of(
                  values.length,
                  row -> Long.hashCode(values[row]),
                  (first, second) -> values[first] == values[second])
              .map(dictionary -> smaller(direct, withDictionary(dictionary, values)))
              .orElse(direct);
    }
    out.write(best);
  }

  /** The result may be longer than {@code count}, and is overwritten by the next call. */
  long[] read(ByteBuffer in, int count) {
    byte method = in.get();
    if (method == DICTIONARY) {
      int distinct = in.getInt();
      long[] dictionary = Arrays.copyOf(read(in, distinct), distinct);
      long[] values = read(in, count);
      for (int row = 0; row < count; row++) {
        values[row] = dictionary[(int) values[row]];
      }
      return values;
    }
    if (method == RUNS) {
      return readRuns(in, count);
    }
    long base = in.getLong();
    long[] values = readPlanes(in, count);
    if (method == DIFFERENCES) {
      for (int row = 0; row < count; row++) {
        base += (values[row] >>> 1) ^ -(values[row] & 1);
        values[row] = base;
      }
    } else if (base != 0) {
      for (int row = 0; row < count; row++) {
        values[row] += base;
      }
    }
    return values;
  }

  private long[] readRuns(ByteBuffer in, int count) {
    int runs = in.getInt();
    long[] heads = Arrays.copyOf(read(in, runs), runs);
    long[] ends = Arrays.copyOf(read(in, runs), runs);
    reserve(count);
    for (int run = 0; run < runs; run++) {
      Arrays.fill(decoded, run == 0 ? 0 : (int) ends[run - 1], (int) ends[run], heads[run]);
    }
    return decoded;
  }

  private static byte[] packed(long[] values) {
    int runs = 1;
    for (int row = 1; row < values.length; row++) {
      runs += values[row] == values[row - 1] ? 0 : 1;
    }
    if (2L * runs >= values.length) {
      return narrowed(values);
    }
    long[] ends =
        IntStream.rangeClosed(1, values.length)
            .filter(row -> row == values.length || values[row] != values[row - 1])
            .asLongStream()
            .toArray();
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeByte(RUNS);
    out.writeInt(ends.length);
    write(out, Arrays.stream(ends).map(end -> values[(int) end - 1]).toArray());
    out.write(narrowed(ends));
    return smaller(narrowed(values), out.toByteArray());
  }

  private static byte[] narrowed(long[] values) {
    long minimum = Arrays.stream(values).min().orElse(0);
    long first = values.length == 0 ? 0 : values[0];
    long[] distances = new long[values.length];
    long[] differences = new long[values.length];
    for (int row = 0; row < values.length; row++) {
      distances[row] = values[row] - minimum;
      long difference = values[row] - (row == 0 ? first : values[row - 1]);
      // Zigzag encoding, so that small negative deltas also leave the upper planes empty.
      differences[row] = (difference << 1) ^ (difference >> 63);
    }
    return smaller(
        planes(FROM_MINIMUM, minimum, distances), planes(DIFFERENCES, first, differences));
  }

  private static byte[] withDictionary(Dictionary dictionary, long[] values) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeByte(DICTIONARY);
    out.writeInt(dictionary.firstRows.length);
    out.write(packed(Arrays.stream(dictionary.firstRows).mapToLong(row -> values[row]).toArray()));
    out.write(packed(dictionary.ids));
    return out.toByteArray();
  }

  private static byte[] planes(byte method, long base, long[] values) {
    long common = -1;
    long used = 0;
    for (long value : values) {
      common &= value;
      used |= value;
    }
    long varying = used & ~common;
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeByte(method);
    out.writeLong(base);
    out.writeLong(common);
    out.writeLong(varying);
    byte[] plane = new byte[values.length];
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      if ((byte) (varying >>> shift) != 0) {
        for (int row = 0; row < values.length; row++) {
          plane[row] = (byte) (values[row] >>> shift);
        }
        Blocks.write(out, plane, values.length, true);
      }
    }
    return out.toByteArray();
  }

  private long[] readPlanes(ByteBuffer in, int count) {
    reserve(count);
    Arrays.fill(decoded, 0, count, in.getLong());
    long varying = in.getLong();
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      if ((byte) (varying >>> shift) != 0) {
        Blocks.read(in, plane, count);
        merge(decoded, plane, count, shift);
      }
    }
    return decoded;
  }

  private void reserve(int count) {
    if (decoded.length < count) {
      decoded = new long[count];
      plane = new byte[count];
    }
  }

  private static void merge(long[] values, byte[] plane, int count, int shift) {
    for (int row = 0; row < count; row++) {
      values[row] |= (plane[row] & 0xFFL) << shift;
    }
  }

  private static byte[] smaller(byte[] first, byte[] second) {
    return second.length < first.length ? second : first;
  }
}
