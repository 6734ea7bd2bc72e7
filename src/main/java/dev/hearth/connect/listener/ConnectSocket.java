package dev.hearth.connect.listener;

import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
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
  private static final Map<InetSocketAddress, ServerSocketChannel> RESERVED =
      new ConcurrentHashMap<>();

  private ConnectSocket() {}

  /** Binds the address, if it can. What is wrong with it is for the start's checks to say. */
  public static void reserve(String host, String port) {
    try {
      InetSocketAddress address = new InetSocketAddress(host, Integer.parseInt(port));
      RESERVED.put(address, bind(address));
    } catch (IOException | IllegalArgumentException reportedLater) {
      // The listener tries again, with the validated settings.
    }
  }

  /** The socket for the address: the reserved one, unless main has read the settings otherwise. */
  static ServerSocketChannel claim(InetSocketAddress address) throws IOException {
    ServerSocketChannel reserved = RESERVED.remove(address);
    IOUtils.close(RESERVED.values().toArray(ServerSocketChannel[]::new));
    RESERVED.clear();
    return reserved == null ? bind(address) : reserved;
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
    private volatile boolean serving;

    Adopted(ServerSocketChannel bound) {
      super(bound);
    }

    @Override
    protected void doBind(SocketAddress address) {
      serving = true;
    }

    @Override
    public boolean isActive() {
      return serving && super.isActive();
    }
  }
}
