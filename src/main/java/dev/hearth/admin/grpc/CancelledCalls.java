package dev.hearth.admin.grpc;

import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.quarkus.grpc.GlobalInterceptor;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.StreamResetException;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.Prioritized;
import jakarta.inject.Singleton;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops writes to a call that its client has cancelled. Vert.x would attempt them, and then close
 * the whole connection, with the client's other calls on it.
 */
@Singleton
@GlobalInterceptor
final class CancelledCalls implements ServerInterceptor, Prioritized {
  private static final Logger LOG = LoggerFactory.getLogger(CancelledCalls.class);

  /** A call that is cancelled while its token is checked fails before any interceptor sees it. */
  void install(@Observes Router router) {
    router.route().order(Integer.MIN_VALUE).failureHandler(CancelledCalls::onFailure);
  }

  private static void onFailure(RoutingContext routing) {
    if (routing.request().version() != HttpVersion.HTTP_2 || !routing.response().closed()) {
      routing.next();
      return;
    }
    Throwable failure = routing.failure();
    // Vert.x throws IllegalStateException when a request that was reset is read.
    boolean fromTheReset =
        failure instanceof StreamResetException || failure instanceof IllegalStateException;
    if (failure != null && !fromTheReset) {
      LOG.warn("A call failed after its client had cancelled it.", failure);
    }
  }

  /**
   * Runs before Quarkus's interceptors, which may call the later ones after the RoutingContext is
   * gone.
   */
  @Override
  public int getPriority() {
    return Integer.MAX_VALUE;
  }

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    return next.startCall(new Guarded<>(call, Vertx.currentContext()), headers);
  }

  private static final class Guarded<Q, A> extends SimpleForwardingServerCall<Q, A> {
    private final Context eventLoop;

    /** The call's own {@code isCancelled} misses a reset that follows the request closely. */
    private final HttpServerResponse response;

    Guarded(ServerCall<Q, A> call, Context eventLoop) {
      super(call);
      this.eventLoop = eventLoop;
      response = eventLoop.<RoutingContext>getLocal(RoutingContext.class.getName()).response();
    }

    @Override
    public void sendHeaders(Metadata headers) {
      unlessCancelled(() -> delegate().sendHeaders(headers));
    }

    @Override
    public void sendMessage(A message) {
      unlessCancelled(() -> delegate().sendMessage(message));
    }

    @Override
    public void close(Status status, Metadata trailers) {
      unlessCancelled(() -> delegate().close(status, trailers));
    }

    /**
     * Writes on the event loop, where cancels arrive too, so none can come between check and write.
     */
    private void unlessCancelled(Runnable write) {
      eventLoop.runOnContext(
          unused -> {
            if (!response.closed()) {
              write.run();
            }
          });
    }
  }
}
