package dev.hearth.connect.listener;

import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.EngineStopping;
import dev.hearth.engine.ServerConfig;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.connect.config.Connect;
import org.apache.spark.sql.connect.service.SparkConnectInterceptorRegistry;
import org.apache.spark.sql.connect.service.SparkConnectService;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.Server;
import org.sparkproject.connect.grpc.netty.NettyServerBuilder;

/** The Connect port that clients use. */
@Singleton
final class ConnectListener {
  private final ServerConfig config;
  private @Nullable Server server;

  ConnectListener(ServerConfig config) {
    this.config = config;
  }

  void open(@Observes EngineStarted event) throws IOException {
    Number maxMessageSize =
        (Number) SparkEnv.get().conf().get(Connect.CONNECT_GRPC_MAX_INBOUND_MESSAGE_SIZE());
    NettyServerBuilder builder =
        NettyServerBuilder.forAddress(new InetSocketAddress(config.host(), config.connectPort()))
            .maxInboundMessageSize(maxMessageSize.intValue())
            .addService(new SparkConnectService(false));
    SparkConnectInterceptorRegistry.chainInterceptors(builder);
    server = builder.build().start();
  }

  void close(@Observes EngineStopping event) {
    if (server != null) {
      server.shutdownNow();
    }
  }
}
