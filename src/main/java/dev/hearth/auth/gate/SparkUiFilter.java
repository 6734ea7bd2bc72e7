package dev.hearth.auth.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Permission;
import dev.hearth.spark.Bridge;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;

/**
 * Applies the admin API's access rules to the Spark UI, which shows every user's queries. A browser
 * cannot prompt for a bearer token, so the token is also accepted as a Basic password. Spark
 * creates this class by name.
 */
public final class SparkUiFilter extends HttpFilter {
  private static final long serialVersionUID = 1L;

  private final transient Gatekeeper gatekeeper = Bridge.get(Gatekeeper.class);

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    Attempt attempt =
        new Attempt(
            Attempt.Port.SPARK_UI,
            request.getMethod() + " " + request.getRequestURI(),
            Attempt.address(request.getRemoteAddr()),
            Objects.requireNonNullElse(request.getHeader("host"), ""),
            request::getHeader);
    Optional<String> token =
        attempt.bearerToken().or(() -> attempt.credential("Basic").map(SparkUiFilter::password));
    Caller caller;
    try {
      caller = gatekeeper.admit(attempt, token, permission(request)).await().indefinitely();
    } catch (AccessDeniedException denied) {
      response.setStatus(denied.denial().httpStatus());
      if (response.getStatus() == HttpServletResponse.SC_UNAUTHORIZED) {
        response.setHeader("WWW-Authenticate", "Basic realm=\"Hearth: the password is a token\"");
      }
      response.setContentType("text/plain;charset=utf-8");
      response.getWriter().println(denied.getMessage());
      return;
    }
    boolean asItIs = caller.may(Permission.CHANGE) || request.getContextPath().equals("/static");
    chain.doFilter(request, asItIs ? response : new ViewersResponse(response));
  }

  /**
   * Decided by path, not by method: Spark's kill links use GET, and its tables load rows by POST.
   * The driver's log is read in pieces, in which printed lines cannot be told from the rest.
   */
  private static Permission permission(HttpServletRequest request) {
    return request.getContextPath().matches(".*/kill|/logs?(/json)?")
        ? Permission.CHANGE
        : Permission.READ;
  }

  private static String password(String basicCredential) {
    try {
      String pair = new String(Base64.getDecoder().decode(basicCredential), UTF_8);
      return pair.substring(pair.indexOf(':') + 1);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }
}
