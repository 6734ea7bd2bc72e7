package dev.hearth.admin.rest;

import dev.hearth.admin.AdminException;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.regex.Pattern;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/**
 * Refuses a change whose path the router would tidy into another call. Without this, clearing
 * {@code environment/..} would close the session, and {@code environment/$UNSET} would clear all.
 */
class PathGuard {
  private static final Pattern AMBIGUOUS = Pattern.compile("(?i)/(\\.|%2e){0,2}(/|$)|;");

  @ServerRequestFilter(preMatching = true)
  void check(HttpServerRequest request) {
    if (!request.method().equals(HttpMethod.GET) && AMBIGUOUS.matcher(request.path()).find()) {
      throw AdminException.invalid(
          "path",
          "has an empty segment, a dot segment or a semicolon."
              + " To clear a variable of such a name, use environment?name=");
    }
  }
}
