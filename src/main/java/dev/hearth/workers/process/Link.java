package dev.hearth.workers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.workers.Deadline;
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
public final class Link implements Closeable {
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

  public static List<String> entries(Map<String, String> variables) {
    return variables.entrySet().stream().map(one -> one.getKey() + "=" + one.getValue()).toList();
  }

  public SocketChannel channel() {
    return channel;
  }

  public long pid() {
    return pid;
  }

  /** Reads the process's first message, and returns whether it holds the expected token. */
  boolean greet(String token, Deadline deadline) throws IOException {
    List<String> hello = receive(deadline);
    if (hello.size() != 2
        || !MessageDigest.isEqual(hello.get(0).getBytes(UTF_8), token.getBytes(UTF_8))) {
      return false;
    }
    pid = Long.parseLong(hello.get(1));
    return true;
  }

  public void send(List<String> fields, Deadline deadline) throws IOException {
    byte[] body = encode(fields);
    ByteBuffer message = ByteBuffer.allocate(Integer.BYTES + body.length);
    message.putInt(body.length).put(body).flip();
    while (message.hasRemaining()) {
      if (channel.write(message) == 0) {
        waitFor(SelectionKey.OP_WRITE, deadline);
      }
    }
  }

  public List<String> receive(Deadline deadline) throws IOException {
    int length = read(Integer.BYTES, deadline).getInt();
    if (length < 0 || length > MAX_MESSAGE_BYTES) {
      throw new IOException("a message claims " + length + " bytes");
    }
    List<String> fields = List.of(UTF_8.decode(read(length, deadline)).toString().split("\0", -1));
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

  private ByteBuffer read(int count, Deadline deadline) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(count);
    while (buffer.hasRemaining()) {
      int received = channel.read(buffer);
      if (received < 0) {
        throw new EOFException("the process closed its connection");
      }
      if (received == 0) {
        waitFor(SelectionKey.OP_READ, deadline);
      }
    }
    return buffer.flip();
  }

  private void waitFor(int operation, Deadline deadline) throws IOException {
    try (Selector selector = Selector.open()) {
      channel.register(selector, operation);
      do {
        deadline.check();
      } while (selector.select(Deadline.SLICE_MILLIS) == 0);
    }
  }
}
