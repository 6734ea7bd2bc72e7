package dev.hearth.workers.pool;

import dev.hearth.common.Stopwatch;
import dev.hearth.workers.Deadline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Makes a worker reusable after its task has ended without reading all the output, as {@code
 * first()} and {@code show()} do. Spark would kill the worker, and lose any model that it has
 * loaded.
 */
final class OutputDrainer {
  /** A worker that needs longer than this is still computing rows that nobody wants. */
  private static final Duration LIMIT = Duration.ofMillis(100);

  // As in hearth_worker/tasks.py.
  private static final byte ECHO_REQUEST = (byte) 0x80;
  private static final int ECHO_BYTES = 17;

  private static final int CHUNK_BYTES = 16 << 10;

  private OutputDrainer() {}

  /**
   * Sends a marker, which the worker echoes once it is between tasks, and discards all output
   * before the echo. The task's whole input must have been written, or the worker would read the
   * marker as input.
   */
  static boolean discard(SocketChannel channel, Selector readable) {
    byte[] marker = new byte[ECHO_BYTES];
    ThreadLocalRandom.current().nextBytes(marker);
    marker[0] = ECHO_REQUEST;
    try {
      return channel.write(ByteBuffer.wrap(marker)) == ECHO_BYTES
          && readThrough(marker, channel, readable);
    } catch (IOException e) {
      return false;
    }
  }

  private static boolean readThrough(byte[] marker, SocketChannel channel, Selector readable)
      throws IOException {
    Stopwatch start = Stopwatch.start();
    ByteBuffer buffer = ByteBuffer.allocate(CHUNK_BYTES);
    while (!start.hasRun(LIMIT)) {
      int received = channel.read(buffer);
      if (received < 0) {
        return false;
      }
      if (received == 0) {
        readable.select(Deadline.SLICE_MILLIS);
      } else if (buffer.position() >= ECHO_BYTES) {
        buffer.flip().position(buffer.limit() - ECHO_BYTES);
        if (buffer.equals(ByteBuffer.wrap(marker))) {
          return true;
        }
        buffer.compact();
      }
    }
    return false;
  }
}
