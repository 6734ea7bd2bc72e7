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
 * The Connect port's socket, which main binds seconds before anything can serve it. Each refused
 * connection makes gRPC wait longer before the next, and a call that fails meanwhile makes the
 * client wait four times as long. A connection that is only slow to be accepted costs neither.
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

  /** Binds the address, if it can. What is wrong with it is for the start's checks to say. */
  public static void reserve(String host, String port, boolean plainText) {
    try {
      InetSocketAddress address = new InetSocketAddress(host, Integer.parseInt(port));
      RESERVED.put(address, new ConnectSocket(bind(address), plainText));
    } catch (IOException | IllegalArgumentException reportedLater) {
      // The listener tries again, with the validated settings.
    }
  }

  /** The socket for the address: the reserved one, unless main has read the settings otherwise. */
  static ConnectSocket claim(InetSocketAddress address) throws IOException {
    ConnectSocket reserved = RESERVED.remove(address);
    for (ConnectSocket other : RESERVED.values()) {
      other.stopGreeting().forEach(IOUtils::closeQuietly);
      other.socket.close();
    }
    RESERVED.clear();
    return reserved == null ? new ConnectSocket(bind(address), false) : reserved;
  }

  /** A client that has once been refused fails each call at once, until a server greets it. */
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

  /** Lets Netty serve a socket that is bound already, from the moment when it would bind it. */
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
