package dev.hearth.admin.rest;

import dev.hearth.admin.AdminException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.regex.Pattern;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Refuses a change that would otherwise do more than its caller meant. */
class ChangeGuard {
  private static final Pattern AMBIGUOUS = Pattern.compile("(?i)/(\\.|%2e){0,2}(/|$)|;");

  /**
   * The router tidies paths, so clearing {@code environment/..} would close the session, and {@code
   * environment/$UNSET} would clear all variables.
   */
  @ServerRequestFilter(preMatching = true)
  void checkPath(HttpServerRequest request) {
    if (!request.method().equals(HttpMethod.GET) && AMBIGUOUS.matcher(request.path()).find()) {
      throw AdminException.invalid(
          "path",
          "has an empty segment, a dot segment or a semicolon."
              + " To clear a variable of such a name, use environment?name=");
    }
  }

  /** A clear whose name is in its body would clear all variables too. */
  @ServerRequestFilter
  void checkBody(HttpServerRequest request) {
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (request.method().equals(HttpMethod.DELETE) && length != null && !length.equals("0")) {
      throw AdminException.invalid("body", "must be empty. DELETE takes only query parameters");
    }
  }
}
