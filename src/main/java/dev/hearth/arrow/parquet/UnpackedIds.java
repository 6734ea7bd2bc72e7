package dev.hearth.arrow.parquet;

import dev.hearth.arrow.column.Bytes;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * A page of dictionary ids, as the plain 4-byte integers that Spark copies in bulk. They are
 * unpacked as its plain reader slices or skips them, which is all that it does with integers.
 *
 * <p>The page holds the bits of an id in one byte, and then runs. A run's header is a varint whose
 * lowest bit tells packed groups of eight ids from one repeated id, and whose rest counts them.
 */
final class UnpackedIds extends ByteBufferInputStream {
  /** Longer than the page, so that any id can be cut from one read of a long. */
  private final byte[] page;

  private final int end;
  private final int width;
  private ByteBuffer ids = ByteBuffer.allocate(0);
  private int nextRun = 1;
  private long leftInRun;
  private boolean packed;
  private int repeated;
  private long bit;

  @SuppressWarnings("deprecation") // A subclass has no other constructor to call.
  UnpackedIds(ByteBuffer bytes) {
    super(ByteBuffer.allocate(0));
    end = bytes.remaining();
    page = new byte[end + Long.BYTES];
    bytes.get(page, 0, end);
    width = page[0];
    // Ids without bits are all 0, whatever follows.
    leftInRun = width == 0 ? Long.MAX_VALUE : 0;
  }

  @Override
  public ByteBuffer slice(int length) {
    if (length > ids.capacity()) {
      ids = ByteBuffer.allocate(length);
    }
    byte[] target = ids.array();
    for (int done = 0, wanted = length / Integer.BYTES; done < wanted; ) {
      int count = take(wanted - done);
      if (packed) {
        unpack(target, done, count);
      } else {
        for (int index = done; index < done + count; index++) {
          Bytes.putInt(target, index, repeated);
        }
      }
      done += count;
    }
    return ids.clear().limit(length);
  }

  @Override
  public long skip(long length) {
    for (int left = (int) (length / Integer.BYTES); left > 0; ) {
      int count = take(left);
      bit += (long) count * width;
      left -= count;
    }
    return length;
  }

  private void unpack(byte[] target, int first, int count) {
    long mask = (1L << width) - 1;
    long at = bit;
    for (int index = first; index < first + count; index++, at += width) {
      long word = Bytes.getLongAt(page, (int) (at >>> 3));
      Bytes.putInt(target, index, (int) ((word >>> (at & 7)) & mask));
    }
    bit = at;
  }

  /** Takes as many of the wanted ids as lie in one run. */
  private int take(int wanted) {
    while (leftInRun == 0) {
      beginRun();
    }
    int count = (int) Math.min(wanted, leftInRun);
    leftInRun -= count;
    return count;
  }

  private void beginRun() {
    int header = 0;
    for (int shift = 0, part = -1; part < 0; shift += 7) {
      part = page[advance(1)];
      header |= (part & 0x7F) << shift;
    }
    long count = Integer.toUnsignedLong(header) >>> 1;
    packed = (header & 1) == 1;
    if (packed) {
      bit = (long) Byte.SIZE * advance(count * width);
      leftInRun = 8 * count;
    } else {
      int size = Bytes.bitmapSize(width);
      repeated = (int) (Bytes.getLongAt(page, advance(size)) & ((1L << (Byte.SIZE * size)) - 1));
      leftInRun = count;
    }
  }

  /** Passes over some bytes of the page, and returns where they begin. */
  private int advance(long bytes) {
    if (bytes > end - nextRun) {
      throw new ParquetDecodingException("A page of dictionary ids ends before its rows do.");
    }
    int start = nextRun;
    nextRun += (int) bytes;
    return start;
  }
}
