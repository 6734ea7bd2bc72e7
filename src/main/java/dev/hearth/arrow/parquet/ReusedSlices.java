package dev.hearth.arrow.parquet;

import java.io.EOFException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;

/**
 * A page whose every slice is the same buffer, moved on. Spark's plain reader is done with one
 * slice before it takes the next, and gets at binary values only through these three methods.
 */
final class ReusedSlices extends ByteBufferInputStream {
  private final ByteBuffer view;
  private final int end;
  private int position;

  @SuppressWarnings("deprecation") // A subclass has no other constructor to call.
  ReusedSlices(ByteBuffer page) {
    super(ByteBuffer.allocate(0));
    view = page.duplicate();
    position = page.position();
    end = page.limit();
  }

  @Override
  public ByteBuffer slice(int length) throws EOFException {
    if (length < 0 || length > end - position) {
      throw new EOFException("A value reaches past the end of its page.");
    }
    int start = position;
    position += length;
    return view.limit(position).position(start);
  }

  /** Geometries are read in this way. */
  @Override
  public byte[] readNBytes(int length) throws EOFException {
    ByteBuffer value = slice(length);
    byte[] bytes = new byte[length];
    value.get(bytes);
    return bytes;
  }

  @Override
  public long skip(long length) {
    int skipped = (int) Math.max(0, Math.min(length, end - position));
    position += skipped;
    return skipped;
  }
}
