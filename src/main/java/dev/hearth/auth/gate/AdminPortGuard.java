package dev.hearth.auth.gate;

import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Permission;
import dev.hearth.errors.ProblemDetails;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quarkus.security.spi.runtime.AuthorizationFailureEvent;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.json.Json;
import io.vertx.core.net.HostAndPort;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Authenticates every request to the admin port, REST and gRPC alike. Hearth's own calls check
 * roles with {@code @RolesAllowed}, so the role user is let through to them. Quarkus's endpoints
 * (metrics, reflection) cannot be annotated, so they need viewer or admin here.
 */
@Singleton
public class AdminPortGuard {
  /** The key of the {@link Admission}, in the routing context and in the security identity. */
  static final String ADMISSION = Admission.class.getName();

  record Admission(Attempt attempt, Caller caller) {}

  private static final Pattern PUBLIC_PATH =
      Pattern.compile(
          "/|/index\\.html|/favicon\\.ico|/console/[\\w./-]*"
              + "|/webjars/preact/[\\w./-]*|/_static/htm/[\\w./-]*"
              + "|/q/health(/[\\w/-]*)?|/q/openapi(\\.json|\\.ya?ml)?");
  private static final Pattern PUBLIC_RPC = Pattern.compile("/grpc\\.health\\.v1\\.Health/\\w+");

  private static final Pattern FILES = Pattern.compile("(?s)/api/v1/files(/.*)?");
  private static final Pattern OWN_RPC = Pattern.compile("/hearth\\.admin\\.v1\\.\\w+/\\w+");
  private static final Pattern ENDS_OWN_WORK =
      Pattern.compile("/api/v1/(queries/[^/]+/cancel|streams/[^/]+)");

  /** Ahead of Quarkus's CORS (300) and authentication (200) handlers. */
  private static final int PRIORITY = 400;

  private static final String GRPC = "application/grpc";

  private final Gatekeeper gatekeeper;

  AdminPortGuard(Gatekeeper gatekeeper) {
    this.gatekeeper = gatekeeper;
  }

  void install(@Observes Filters filters) {
    filters.register(this::check, PRIORITY);
  }

  void recordMissingRole(@Observes AuthorizationFailureEvent refusal) {
    Admission admission = refusal.getSecurityIdentity().getAttribute(ADMISSION);
    if (admission != null) {
      gatekeeper.recorded(
          admission.attempt(),
          AccessDeniedException.missingRole(admission.caller(), Permission.CHANGE));
    }
  }

  /** Why {@code @RolesAllowed} has refused a call. */
  public static String missingRole(boolean onlyReads) {
    return AccessDeniedException.needs(onlyReads ? Permission.READ : Permission.CHANGE);
  }

  /** Takes the normalized path, because REST is routed by that. */
  static boolean isPublicPage(String method, String path) {
    return reads(method) && PUBLIC_PATH.matcher(path).matches();
  }

  /** Takes the raw path, because gRPC is routed by that. */
  static boolean isPublicRpc(String path) {
    return PUBLIC_RPC.matcher(path).matches();
  }

  private void check(RoutingContext routing) {
    HttpServerRequest request = routing.request();
    boolean isPublic;
    try {
      isPublic =
          isGrpc(request)
              ? isPublicRpc(request.path())
              : isPublicPage(request.method().name(), routing.normalizedPath());
    } catch (IllegalArgumentException e) {
      answerProblem(routing, 400, "The path holds a malformed percent escape.");
      return;
    }
    Attempt attempt = attempt(request);
    Uni<?> decision =
        isPublic
            ? gatekeeper.admitAnybody(attempt)
            : gatekeeper
                .admit(attempt, attempt.bearerToken(), least(routing))
                .invoke(caller -> routing.put(ADMISSION, new Admission(attempt, caller)));
    // OIDC answers on a thread of its own, and the request must go on in its own context.
    Context context = routing.vertx().getOrCreateContext();
    decision
        .emitOn(step -> context.runOnContext(ignored -> step.run()))
        .subscribe()
        .with(admitted -> routing.next(), failure -> refuse(routing, failure));
  }

  /**
   * The least permission that a request needs. Changes are checked here too, because routing runs
   * before {@code @RolesAllowed} and would answer a viewer with 404 or 405 instead of 403.
   */
  private static Permission least(RoutingContext routing) {
    HttpServerRequest request = routing.request();
    if (isGrpc(request)) {
      return OWN_RPC.matcher(request.path()).matches() ? Permission.OWN_WORK : Permission.READ;
    }
    String path = routing.normalizedPath();
    if (FILES.matcher(path).matches()) {
      return Permission.OWN_FILES;
    }
    if (reads(request.method().name())) {
      return path.startsWith("/api/v1/") ? Permission.OWN_WORK : Permission.READ;
    }
    if (path.startsWith("/api/v1/secrets/")) {
      return Permission.OWN_WORK;
    }
    return ENDS_OWN_WORK.matcher(path).matches() ? Permission.OWN_WORK : Permission.CHANGE;
  }

  private static boolean reads(String method) {
    return method.equals("GET") || method.equals("HEAD");
  }

  private static Attempt attempt(HttpServerRequest request) {
    SocketAddress peer = request.connection().remoteAddress();
    HostAndPort authority = request.authority();
    return new Attempt(
        Attempt.Port.ADMIN,
        isGrpc(request)
            ? request.path().replaceFirst("^/", "")
            : request.method().name() + " " + request.path(),
        peer == null ? null : Attempt.address(peer.hostAddress()),
        authority == null
            ? ""
            : authority.host() + (authority.port() < 0 ? "" : ":" + authority.port()),
        request::getHeader);
  }

  private static boolean isGrpc(HttpServerRequest request) {
    String contentType = request.getHeader("content-type");
    return contentType != null && contentType.toLowerCase(Locale.ROOT).startsWith(GRPC);
  }

  private static void refuse(RoutingContext routing, Throwable failure) {
    if (!(failure instanceof AccessDeniedException denied)) {
      routing.fail(failure);
      return;
    }
    // Writing to a stream that the client has reset would close its whole connection.
    if (routing.response().closed()) {
      return;
    }
    if (isGrpc(routing.request()) && routing.request().version() == HttpVersion.HTTP_2) {
      routing.request().resume();
      routing
          .response()
          .putHeader("content-type", GRPC)
          .putHeader("grpc-status", String.valueOf(denied.grpcCode()))
          .putHeader("grpc-message", denied.getMessage())
          .end();
    } else {
      answerProblem(routing, denied.denial().httpStatus(), denied.getMessage());
    }
  }

  private static void answerProblem(RoutingContext routing, int status, String detail) {
    HttpServerResponse response = routing.response().setStatusCode(status);
    if (status == HttpResponseStatus.UNAUTHORIZED.code()) {
      response.putHeader("www-authenticate", "Bearer realm=\"Hearth\"");
    }
    // Quarkus pauses a request until a route reads it, which would stall the connection's next one.
    routing.request().resume();
    response
        .putHeader("content-type", ProblemDetails.MEDIA_TYPE)
        .end(Json.encode(ProblemDetails.of(status, detail, null)));
  }
}
