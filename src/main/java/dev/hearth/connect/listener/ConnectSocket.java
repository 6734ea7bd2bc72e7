package dev.hearth.connect.listener;

import dev.hearth.common.Threads;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;

/**
 * The Connect port's socket, which {@code main} binds seconds before the server can use it, so that
 * clients reconnect promptly after a restart. Each refused connection lengthens gRPC's backoff, and
 * each failed call quadruples PySpark's. A connection that is merely accepted late does neither.
 */
public final class ConnectSocket {
  private static final int BACKLOG = 4096;

  /** Static, because main runs before there is any bean. */
  private static final Map<InetSocketAddress, ConnectSocket> RESERVED = new ConcurrentHashMap<>();

  /** An HTTP/2 SETTINGS frame that sets nothing. A server may send any number of them. */
  private static final byte[] GREETING = {0, 0, 0, 4, 0, 0, 0, 0, 0};

  private static final int MAX_GREETED = 1000;
  private static final long PAUSE_MILLIS = 20;

  private final ServerSocketChannel socket;
  private final List<SocketChannel> greeted = new ArrayList<>();
  private boolean claimed;

  private ConnectSocket(ServerSocketChannel socket, boolean greet) {
    this.socket = socket;
    if (greet) {
      Threads.start("hearth-greeter", this::greetUntilClaimed);
    }
  }

  /** Binds the address if possible. The startup checks report a bad or busy address later. */
  public static void reserve(String host, String port, boolean plainText) {
    try {
      InetSocketAddress address = new InetSocketAddress(host, Integer.parseInt(port));
      RESERVED.put(address, new ConnectSocket(bind(address), plainText));
    } catch (IOException | IllegalArgumentException reportedLater) {
      // The listener tries again, with the validated settings.
    }
  }

  /** Returns the reserved socket, or binds a new one if {@code main} reserved another address. */
  static ConnectSocket claim(InetSocketAddress address) throws IOException {
    ConnectSocket reserved = RESERVED.remove(address);
    for (ConnectSocket other : RESERVED.values()) {
      other.stopGreeting().forEach(IOUtils::closeQuietly);
      other.socket.close();
    }
    RESERVED.clear();
    return reserved == null ? new ConnectSocket(bind(address), false) : reserved;
  }

  /**
   * Accepts connections and sends each an HTTP/2 SETTINGS frame. A gRPC client that was refused
   * earlier fails every call at once until it receives one.
   */
  private synchronized void greetUntilClaimed() {
    try {
      socket.configureBlocking(false);
      while (!claimed && greeted.size() < MAX_GREETED) {
        SocketChannel client = socket.accept();
        if (client == null) {
          wait(PAUSE_MILLIS);
        } else {
          greeted.add(client);
          client.write(ByteBuffer.wrap(GREETING));
        }
      }
    } catch (IOException | InterruptedException e) {
      // The other clients wait for Netty's own greeting.
    }
  }

  private synchronized List<SocketChannel> stopGreeting() {
    claimed = true;
    return List.copyOf(greeted);
  }

  private static ServerSocketChannel bind(InetSocketAddress address) throws IOException {
    ServerSocketChannel socket = ServerSocketChannel.open();
    try {
      socket.socket().bind(address, BACKLOG);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /** A Netty channel over the bound socket. It takes over the connections accepted so far. */
  static final class Adopted extends NioServerSocketChannel {
    private final List<SocketChannel> waiting;
    private volatile boolean serving;

    Adopted(ConnectSocket bound) {
      super(bound.socket);
      waiting = bound.stopGreeting();
    }

    @Override
    protected void doBind(SocketAddress address) {
      serving = true;
      eventLoop()
          .execute(
              () ->
                  waiting.forEach(
                      client -> pipeline().fireChannelRead(new NioSocketChannel(this, client))));
    }

    @Override
    public boolean isActive() {
      return serving && super.isActive();
    }
  }
}
