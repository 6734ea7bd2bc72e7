package dev.hearth.workers.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import java.util.Set;

/**
 * The port on which transformWithState serves a task's state. Spark gives it to the first process
 * that calls, so this accepts only one that begins with its session's secret.
 */
final class StateSocket extends ServerSocketChannel {
  private static final int GREETING_MILLIS = 10_000;

  private final ServerSocketChannel sparks;
  private final byte[] secret;

  StateSocket(ServerSocketChannel sparks, String secret) {
    super(sparks.provider());
    this.sparks = sparks;
    this.secret = secret.getBytes(UTF_8);
  }

  @Override
  public SocketChannel accept() throws IOException {
    while (true) {
      SocketChannel caller = sparks.accept();
      if (knowsSecret(caller)) {
        return caller;
      }
      caller.close();
    }
  }

  private boolean knowsSecret(SocketChannel caller) {
    try {
      boolean isTcp = caller.getLocalAddress() instanceof InetSocketAddress;
      if (isTcp) {
        caller.socket().setSoTimeout(GREETING_MILLIS);
      }
      InputStream greeting =
          isTcp ? caller.socket().getInputStream() : Channels.newInputStream(caller);
      return MessageDigest.isEqual(secret, greeting.readNBytes(secret.length));
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  protected void implCloseSelectableChannel() throws IOException {
    sparks.close();
  }

  @Override
  protected void implConfigureBlocking(boolean block) throws IOException {
    sparks.configureBlocking(block);
  }

  @Override
  public ServerSocketChannel bind(SocketAddress address, int backlog) throws IOException {
    return sparks.bind(address, backlog);
  }

  @Override
  public <T> ServerSocketChannel setOption(SocketOption<T> name, T value) throws IOException {
    return sparks.setOption(name, value);
  }

  @Override
  public <T> T getOption(SocketOption<T> name) throws IOException {
    return sparks.getOption(name);
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return sparks.supportedOptions();
  }

  @Override
  public ServerSocket socket() {
    return sparks.socket();
  }

  @Override
  public SocketAddress getLocalAddress() throws IOException {
    return sparks.getLocalAddress();
  }
}
