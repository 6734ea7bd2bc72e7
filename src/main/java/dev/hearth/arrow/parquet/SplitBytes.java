package dev.hearth.arrow.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Decodes BYTE_STREAM_SPLIT, which Spark's vectorized reader lacks. Such a page holds the first
 * byte of every value, then every second byte, and so on.
 */
final class SplitBytes {
  private SplitBytes() {}

  /** The same values as a plain page. */
  static ByteBuffer join(ByteBuffer page, PrimitiveType type) throws IOException {
    int width =
        switch (type.getPrimitiveTypeName()) {
          case INT32, FLOAT -> 4;
          case INT64, DOUBLE -> 8;
          case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
          default -> throw new IOException("BYTE_STREAM_SPLIT is not defined for " + type);
        };
    if (page.remaining() % width != 0) {
      throw new IOException("A page ends in the middle of a value of " + type);
    }
    byte[] plain = new byte[page.remaining()];
    for (int part = 0; part < width; part++) {
      for (int at = part; at < plain.length; at += width) {
        plain[at] = page.get();
      }
    }
    return ByteBuffer.wrap(plain);
  }
}
