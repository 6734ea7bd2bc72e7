package dev.hearth.connect.listener;

import dev.hearth.access.Access;
import dev.hearth.auth.gate.Attempt;
import dev.hearth.auth.gate.ConnectGate;
import dev.hearth.auth.tls.Tls;
import dev.hearth.common.StartFailure;
import dev.hearth.engine.EngineDraining;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.EngineStopping;
import dev.hearth.engine.ServerConfig;
import dev.hearth.health.ExecutorsMissing;
import dev.hearth.session.StoredSessionCalls;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.spark.connect.proto.SparkConnectServiceGrpc;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.connect.service.RequestDecompressionInterceptor;
import org.apache.spark.sql.connect.service.SparkConnectInterceptorRegistry;
import org.apache.spark.sql.connect.service.SparkConnectService;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.InsecureServerCredentials;
import org.sparkproject.connect.grpc.Server;
import org.sparkproject.connect.grpc.ServerCredentials;
import org.sparkproject.connect.grpc.ServerInterceptor;
import org.sparkproject.connect.grpc.ServerInterceptors;
import org.sparkproject.connect.grpc.TlsServerCredentials;
import org.sparkproject.connect.grpc.health.v1.HealthCheckResponse.ServingStatus;
import org.sparkproject.connect.grpc.netty.NettyServerBuilder;
import org.sparkproject.connect.grpc.protobuf.services.HealthStatusManager;
import org.sparkproject.connect.grpc.protobuf.services.ProtoReflectionServiceV1;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The Connect port that clients use. Spark's own listener has no TLS, no health service and one
 * token for everybody, and offers no way to add them.
 */
@Singleton
final class ConnectListener {
  /** Clients ping to keep a load balancer from dropping a long query; gRPC allows 5 minutes. */
  private static final long MIN_PING_INTERVAL_SECONDS = 10;

  /** As on the admin port. A token that lists 140 groups is past gRPC's own 8 KiB. */
  private static final int MAX_HEADER_BYTES = 96 * 1024;

  /**
   * Caps the advised retry delay. Coming back early is harmless, since a starting server holds
   * calls.
   */
  private static final long MAX_RETRY_DELAY_MILLIS = 10_000;

  private static final String MAX_MESSAGE_SIZE = "spark.connect.grpc.maxInboundMessageSize";

  private final ServerConfig config;
  private final Tls tls;
  private final MeterRegistry meters;
  private final HealthStatusManager health = new HealthStatusManager();
  private final HeldCalls calls;
  private final RetryAdvice advice = new RetryAdvice();
  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(
          new DefaultThreadFactory("hearth-connect", true), NioIoHandler.newFactory());
  private volatile @Nullable Server server;
  private volatile boolean ready;
  private volatile boolean executorsMissing;
  private volatile long startMillis;

  ConnectListener(
      ServerConfig config, Tls tls, MeterRegistry meters, Event<ClientWaiting> waiting) {
    this.config = config;
    this.tls = tls;
    this.meters = meters;
    this.calls = new HeldCalls(() -> waiting.fire(new ClientWaiting()));
  }

  /** Right after the checks of the settings. Calls wait until {@link #serve}. */
  void open(@Observes @Priority(110) StartupEvent event) {
    InetSocketAddress address = new InetSocketAddress(config.host(), config.connectPort());
    showHealth();
    try {
      ConnectSocket socket = ConnectSocket.claim(address);
      server =
          NettyServerBuilder.forAddress(address, credentials())
              .channelFactory(() -> new ConnectSocket.Adopted(socket))
              .bossEventLoopGroup(loops)
              .workerEventLoopGroup(loops)
              .maxInboundMessageSize(maxMessageSize())
              .maxInboundMetadataSize(MAX_HEADER_BYTES)
              .permitKeepAliveTime(MIN_PING_INTERVAL_SECONDS, TimeUnit.SECONDS)
              .permitKeepAliveWithoutCalls(true)
              // A client that has fallen silent is noticed within 50 s, and its requests end.
              .keepAliveTime(30, TimeUnit.SECONDS)
              .keepAliveTimeout(20, TimeUnit.SECONDS)
              .addStreamTracerFactory(new CallCounter(meters))
              .addService(health.getHealthService())
              .fallbackHandlerRegistry(calls)
              .executor(calls)
              .build()
              .start();
    } catch (IOException e) {
      throw new StartFailure(
          "Port %s on %s cannot be bound (%s). Stop what holds it, or change HEARTH_CONNECT_PORT or HEARTH_HOST."
              .formatted(config.connectPort(), config.host(), e.getMessage()),
          e);
    }
  }

  /** Last among the observers, so that no call finds a feature that is not set up yet. */
  void serve(
      @Observes @Priority(9000) EngineStarted event,
      ConnectGate gate,
      Access access,
      StoredSessionCalls stored) {
    List<ServerInterceptor> interceptors = new ArrayList<>();
    interceptors.add(stored);
    // Spark adds it only to a server that is still being built.
    interceptors.add(new RequestDecompressionInterceptor());
    interceptors.addAll(configuredInterceptors());
    interceptors.add(new WorkerHeaders());
    // The last interceptor runs first, so nothing is decompressed or logged before the token check.
    interceptors.add(new IdentityInterceptor(gate, access, Attempt.Port.CONNECT));
    interceptors.add(new UnreadableRequests());
    interceptors.add(advice);
    calls.release(
        ServerInterceptors.intercept(
            UnreadableRequests.keepingFailures(new SparkConnectService(false).bindService()),
            interceptors),
        ProtoReflectionServiceV1.newInstance().bindService());
    startMillis = ManagementFactory.getRuntimeMXBean().getUptime();
    ready = true;
    showHealth();
  }

  void followExecutors(@Observes ExecutorsMissing event) {
    executorsMissing = event.missing();
    showHealth();
  }

  /**
   * Runs first, since another observer may block. Clients are told to retry after as long as this
   * server took to start, which is the best guess for the next one.
   */
  void turnUnready(@Observes @Priority(0) EngineDraining event) {
    health.enterTerminalState();
    advice.adviseWaiting(Duration.ofMillis(Math.min(startMillis, MAX_RETRY_DELAY_MILLIS)));
  }

  /** The port stays open while Spark stops, so that refused clients still get a retry delay. */
  void refuseCalls(@Observes EngineStopping event) {
    advice.refuseEveryCall();
  }

  @PreDestroy
  void close() {
    Server open = server;
    // Skipped after a failed start: shutdownNow would cancel the held calls, and clients retry a
    // call only if its connection drops.
    if (open != null && ready) {
      open.shutdownNow();
    }
    var unused = loops.shutdownGracefully();
  }

  /** Has no effect once the server drains. */
  private synchronized void showHealth() {
    ServingStatus status =
        ready && !executorsMissing ? ServingStatus.SERVING : ServingStatus.NOT_SERVING;
    health.setStatus(HealthStatusManager.SERVICE_NAME_ALL_SERVICES, status);
    health.setStatus(SparkConnectServiceGrpc.SERVICE_NAME, status);
  }

  /** Read directly, because Spark's class for this conf takes a second to load. */
  private static int maxMessageSize() {
    try {
      return Math.toIntExact(
          JavaUtils.byteStringAsBytes(System.getProperty(MAX_MESSAGE_SIZE, "128m")));
    } catch (NumberFormatException | ArithmeticException e) {
      throw new StartFailure(MAX_MESSAGE_SIZE + " must be a size under 2g, such as 128m.", e);
    }
  }

  private ServerCredentials credentials() {
    return tls.keyManager()
        .map(keys -> TlsServerCredentials.newBuilder().keyManager(keys).build())
        .orElseGet(InsecureServerCredentials::create);
  }

  /** The interceptors in spark.connect.grpc.interceptor.classes, except the callback port's. */
  private static List<ServerInterceptor> configuredInterceptors() {
    return CollectionConverters.asJava(
            SparkConnectInterceptorRegistry.createConfiguredInterceptors())
        .stream()
        .filter(interceptor -> !(interceptor instanceof CallbackInterceptor))
        .toList();
  }
}
