package dev.hearth.admin.rest;

import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.auth.gate.AdminPortGuard;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SafeText;
import dev.hearth.errors.CallStatus;
import dev.hearth.errors.ProblemDetails;
import io.quarkus.security.ForbiddenException;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.util.Set;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers every failure with RFC 9457 problem details, and never with a stack trace. */
class ProblemMapper {
  private static final Logger LOG = LoggerFactory.getLogger(ProblemMapper.class);
  private static final Set<HttpMethod> READS =
      Set.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS);
  private static final int AUDITED_URI_LENGTH = 256;

  private final AdminAudit audit;

  ProblemMapper(AdminAudit audit) {
    this.audit = audit;
  }

  /** Not audited here, because AdminPortGuard has done so. */
  @ServerExceptionMapper
  Response missingRole(ForbiddenException failure, HttpServerRequest request) {
    String detail = AdminPortGuard.missingRole(READS.contains(request.method()));
    return answer(ProblemDetails.of(CallStatus.FORBIDDEN.httpStatus(), detail, null));
  }

  @ServerExceptionMapper
  Response routing(WebApplicationException failure, HttpServerRequest request) {
    int status = failure.getResponse().getStatus();
    String detail =
        switch (status) {
          case 404 -> "No call has this path. /q/openapi lists them.";
          case 405 -> "This path does not take this method. /q/openapi lists those that it does.";
          case 406 -> "The Accept header must allow application/json.";
          case 415 -> "The Content-Type header must be application/json.";
          default -> "The request is malformed.";
        };
    return audited(request, ProblemDetails.of(status, detail, null));
  }

  @ServerExceptionMapper
  Uni<Response> other(Exception cause, HttpServerRequest request) {
    if (request.response().headWritten()) {
      // A download, which its client has usually cancelled.
      LOG.info("GET {} broke off: {}", target(request), SafeText.escape(cause.toString()));
      return cutOff(request).replaceWith(Response.serverError().build());
    }
    AdminException failure = AdminException.of(cause, request.method() + " " + target(request));
    InvalidFieldException fault = failure.fault();
    int status = failure.status().httpStatus();
    return Uni.createFrom()
        .item(audited(request, ProblemDetails.of(status, fault.getMessage(), fault.field())));
  }

  /**
   * Quarkus has reset the response. Over HTTP/1 that closes the connection only later, and an
   * answer before then would end the body as if it were whole.
   */
  private static Uni<?> cutOff(HttpServerRequest request) {
    return request.version() == HttpVersion.HTTP_2
        ? Uni.createFrom().voidItem()
        : Uni.createFrom()
            .completionStage(request.connection().close().otherwiseEmpty().toCompletionStage());
  }

  private Response audited(HttpServerRequest request, ProblemDetails problem) {
    if (!READS.contains(request.method())) {
      audit.refused(request.method().name(), target(request), problem.detail());
    }
    return answer(problem);
  }

  private static Response answer(ProblemDetails problem) {
    return Response.status(problem.status())
        .type(ProblemDetails.MEDIA_TYPE)
        .entity(problem)
        .build();
  }

  private static String target(HttpServerRequest request) {
    return SafeText.cut(request.path(), AUDITED_URI_LENGTH);
  }
}
