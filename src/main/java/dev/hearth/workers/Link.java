package dev.hearth.workers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;

/**
 * A connection to a Python process, before Spark's own protocol takes it over. A message is a
 * length and then fields that each end in NUL, as in hearth_worker/link.py.
 */
final class Link implements Closeable {
  private static final int MAX_MESSAGE_BYTES = 1 << 20;

  private final SocketChannel channel;
  private long pid;

  Link(SocketChannel channel) throws IOException {
    this.channel = channel;
    channel.configureBlocking(false);
  }

  static byte[] encode(List<String> fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String field : fields) {
      bytes.writeBytes(field.getBytes(UTF_8));
      bytes.write(0);
    }
    return bytes.toByteArray();
  }

  static List<String> entries(Map<String, String> variables) {
    return variables.entrySet().stream().map(one -> one.getKey() + "=" + one.getValue()).toList();
  }

  SocketChannel channel() {
    return channel;
  }

  long pid() {
    return pid;
  }

  /** Reads the caller's first message, and says whether it holds the token. */
  boolean greet(String token, Patience patience) throws IOException {
    List<String> hello = receive(patience);
    if (hello.size() != 2
        || !MessageDigest.isEqual(hello.get(0).getBytes(UTF_8), token.getBytes(UTF_8))) {
      return false;
    }
    pid = Long.parseLong(hello.get(1));
    return true;
  }

  void send(List<String> fields, Patience patience) throws IOException {
    byte[] body = encode(fields);
    ByteBuffer message = ByteBuffer.allocate(Integer.BYTES + body.length);
    message.putInt(body.length).put(body).flip();
    while (message.hasRemaining()) {
      if (channel.write(message) == 0) {
        waitFor(SelectionKey.OP_WRITE, patience);
      }
    }
  }

  List<String> receive(Patience patience) throws IOException {
    int length = read(Integer.BYTES, patience).getInt();
    if (length < 0 || length > MAX_MESSAGE_BYTES) {
      throw new IOException("a message claims " + length + " bytes");
    }
    List<String> fields = List.of(UTF_8.decode(read(length, patience)).toString().split("\0", -1));
    return fields.subList(0, fields.size() - 1);
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException ignored) {
      // The descriptor is released all the same.
    }
  }

  private ByteBuffer read(int count, Patience patience) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(count);
    while (buffer.hasRemaining()) {
      int received = channel.read(buffer);
      if (received < 0) {
        throw new EOFException("the process closed its connection");
      }
      if (received == 0) {
        waitFor(SelectionKey.OP_READ, patience);
      }
    }
    return buffer.flip();
  }

  private void waitFor(int operation, Patience patience) throws IOException {
    try (Selector selector = Selector.open()) {
      channel.register(selector, operation);
      do {
        patience.check();
      } while (selector.select(Patience.SLICE_MILLIS) == 0);
    }
  }
}
