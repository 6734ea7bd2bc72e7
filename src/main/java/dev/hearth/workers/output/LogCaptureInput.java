package dev.hearth.workers.output;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Inserts line breaks to protect Spark's {@code PythonWorkerLogCapture}. That class buffers a whole
 * line on the heap, so very long lines are split. It also recurses once for each consecutive log
 * record, so an empty line follows every line to prevent a stack overflow.
 */
final class LogCaptureInput extends InputStream {
  static final int MAX_LINE_BYTES = 1 << 20;

  private final InputStream source;
  private int lineBytes;
  private boolean lineEnded;

  LogCaptureInput(InputStream source) {
    this.source = new BufferedInputStream(source);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    if (length > 0 && (lineEnded || lineBytes == MAX_LINE_BYTES)) {
      lineEnded = false;
      lineBytes = 0;
      bytes[offset] = '\n';
      return 1;
    }
    source.mark(length);
    int count = source.read(bytes, offset, Math.min(length, MAX_LINE_BYTES - lineBytes));
    for (int taken = 1; taken <= count; taken++) {
      if (bytes[offset + taken - 1] == '\n') {
        lineEnded = true;
        source.reset();
        source.skipNBytes(taken);
        return taken;
      }
    }
    lineBytes += Math.max(count, 0);
    return count;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
