package dev.hearth.admin.rest;

import dev.hearth.common.InvalidFieldException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.container.ResourceInfo;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Refuses a request that would otherwise do more than its caller meant. */
class RequestChecks {
  private static final Pattern AMBIGUOUS = Pattern.compile("(?i)/(\\.|%2e){0,2}(/|$)|;");

  private final QueryParameters query;

  RequestChecks(QueryParameters query) {
    this.query = query;
  }

  /**
   * The router normalizes paths. So a DELETE of {@code environment/..} would close the session, and
   * one of {@code environment/$NAME} with an unset shell variable would clear all variables.
   */
  @ServerRequestFilter(preMatching = true)
  void checkPath(HttpServerRequest request) {
    if (request.method().equals(HttpMethod.GET)) {
      return;
    }
    if (request.path().startsWith("/api/v1/files/")) {
      // A file's name may hold a semicolon.
      if (AMBIGUOUS.matcher(request.path().replace(';', '_')).find()) {
        throw new InvalidFieldException("path", "has an empty segment or a dot segment");
      }
    } else if (AMBIGUOUS.matcher(request.path()).find()) {
      throw new InvalidFieldException(
          "path",
          "has an empty segment, a dot segment or a semicolon."
              + " To clear a variable of such a name, use environment?name=");
    }
  }

  /** A route takes the query parameters that it declares for the OpenAPI document. */
  @ServerRequestFilter
  void checkQuery(ResourceInfo route) {
    Parameter[] declared = route.getResourceMethod().getAnnotationsByType(Parameter.class);
    query.requireOnly(Stream.of(declared).map(Parameter::name).toList());
  }

  /** A DELETE with the variable's name in its body would otherwise clear all variables. */
  @ServerRequestFilter
  void checkBody(HttpServerRequest request) {
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (request.method().equals(HttpMethod.DELETE) && length != null && !length.equals("0")) {
      throw new InvalidFieldException("body", "must be empty. DELETE takes only query parameters");
    }
  }
}
