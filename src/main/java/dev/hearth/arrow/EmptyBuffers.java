package dev.hearth.arrow;

import dev.hearth.spark.hooks.Call;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.compression.CompressionUtil;

/**
 * Marks empty Arrow buffers as uncompressed. Arrow's Java writer marks them as compressed but
 * writes no frame, which PyArrow's LZ4 reader rejects. A column of nulls has such a buffer.
 */
final class EmptyBuffers {
  private EmptyBuffers() {}

  static ArrowBuf compress(Call call) {
    boolean empty = call.<ArrowBuf>argument(1).writerIndex() == 0;
    ArrowBuf written = call.proceed();
    if (empty) {
      written.setLong(0, CompressionUtil.NO_COMPRESSION_LENGTH);
    }
    return written;
  }
}
