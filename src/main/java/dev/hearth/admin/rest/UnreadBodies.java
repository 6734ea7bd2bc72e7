package dev.hearth.admin.rest;

import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/**
 * Discards the rest of a request's body once the request is answered. Quarkus leaves it paused, so
 * a client that sends its whole body before it reads would hang instead of seeing the error.
 */
@Singleton
class UnreadBodies {
  /** After authentication, which answers its own refusals. */
  private static final int PRIORITY = 10;

  private static final long PATIENCE_MILLIS = 2000;

  void install(@Observes Filters filters) {
    filters.register(UnreadBodies::discardAtEnd, PRIORITY);
  }

  private static void discardAtEnd(RoutingContext routing) {
    if (routing.request().path().startsWith("/api/")) {
      Context context = routing.vertx().getOrCreateContext();
      routing.addEndHandler(answered -> context.runOnContext(ignored -> discard(routing)));
    }
    routing.next();
  }

  private static void discard(RoutingContext routing) {
    if (!routing.request().isEnded()) {
      routing.request().handler(chunk -> {}).resume();
      routing.vertx().setTimer(PATIENCE_MILLIS, timer -> hangUp(routing.request()));
    }
  }

  /** A refused file may take hours to send. Its client reads the answer once it cannot write. */
  private static void hangUp(HttpServerRequest request) {
    if (!request.isEnded() && request.version() != HttpVersion.HTTP_2) {
      var unused = request.connection().close();
    }
  }
}
