package dev.hearth.workers.process;

import dev.hearth.workers.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A listening socket for one new Python process, which identifies itself with a token that only it
 * was given.
 */
public final class Rendezvous implements Closeable {
  /**
   * Bounds how far the UDF operator reads ahead of Python. The other columns of the rows in the
   * socket's buffers wait on the heap.
   */
  private static final int BUFFER_BYTES = 256 << 10;

  private final String token = UUID.randomUUID().toString();
  private final ServerSocketChannel listener;
  private final @Nullable Path socketFile;

  private Rendezvous(ServerSocketChannel listener, @Nullable Path socketFile) {
    this.listener = listener;
    this.socketFile = socketFile;
  }

  /** A Unix socket in a folder that only this OS user can enter. */
  static Rendezvous unix(Path folder) throws IOException {
    ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      Path file = Files.createTempDirectory(folder, "hearth").resolve("s");
      return new Rendezvous(listener, file).bind(UnixDomainSocketAddress.of(file));
    } catch (IOException e) {
      listener.close();
      throw new IOException("no socket can be made in %s (%s)".formatted(folder, e), e);
    }
  }

  static Rendezvous loopback() throws IOException {
    return new Rendezvous(ServerSocketChannel.open(), null)
        .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  }

  public boolean isOpenToAll() {
    return socketFile == null;
  }

  /** In the form that hearth_worker/link.py reads. */
  public String address() throws IOException {
    if (listener.getLocalAddress() instanceof InetSocketAddress tcp) {
      return token + " tcp " + tcp.getAddress().getHostAddress() + " " + tcp.getPort();
    }
    return token + " unix " + socketFile;
  }

  /**
   * Waits for the process to connect.
   *
   * @param expected returns false once the process can no longer connect, as when it has exited
   */
  public Link accept(Deadline deadline, BooleanSupplier expected) throws IOException {
    try (Selector selector = Selector.open()) {
      listener.register(selector, SelectionKey.OP_ACCEPT);
      while (true) {
        SocketChannel channel = listener.accept();
        if (channel != null) {
          Optional<Link> link = admit(channel, deadline);
          if (link.isPresent()) {
            return link.get();
          }
        } else if (!expected.getAsBoolean()) {
          throw new IOException("the process never called back");
        }
        deadline.check();
        selector.select(Deadline.SLICE_MILLIS);
      }
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    if (socketFile != null) {
      Files.deleteIfExists(socketFile);
      Files.deleteIfExists(socketFile.getParent());
    }
  }

  private Rendezvous bind(java.net.SocketAddress address) throws IOException {
    try {
      listener.bind(address).configureBlocking(false);
      return this;
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private Optional<Link> admit(SocketChannel channel, Deadline deadline) throws IOException {
    boolean admitted = false;
    try {
      if (socketFile == null) {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      }
      channel.setOption(StandardSocketOptions.SO_SNDBUF, BUFFER_BYTES);
      Link link = new Link(channel);
      admitted = link.greet(token, deadline);
      return admitted ? Optional.of(link) : Optional.empty();
    } catch (IOException notOurProcess) {
      return Optional.empty();
    } finally {
      if (!admitted) {
        channel.close();
      }
    }
  }
}
