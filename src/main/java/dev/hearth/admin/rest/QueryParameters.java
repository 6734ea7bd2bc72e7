package dev.hearth.admin.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.admin.sessions.SessionAdministration;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SafeText;
import dev.hearth.common.SessionId;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.RequestScoped;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A request's query parameters. {@code @QueryParam} reads an empty one as absent and ignores an
 * unknown one, so {@code ?name=} would clear every variable and {@code ?dryrun=true} would change
 * the limits.
 */
@RequestScoped
public class QueryParameters {
  private final Map<String, List<String>> parameters;

  QueryParameters(RoutingContext routing) {
    this.parameters = decode(Objects.toString(routing.request().query(), ""));
  }

  /** Fails if a parameter is repeated or is not among the known ones. */
  void requireOnly(List<String> known) {
    parameters.forEach(
        (name, values) -> {
          if (!known.contains(name)) {
            String choice = known.isEmpty() ? "none" : String.join(", ", known);
            throw new InvalidFieldException(
                SafeText.name(name), "is not a parameter of this call, which takes " + choice);
          }
          if (values.size() > 1) {
            throw new InvalidFieldException(name, "is given twice");
          }
        });
  }

  public SessionId session(String sessionId) {
    return SessionAdministration.session(optional("user"), sessionId);
  }

  public @Nullable String optional(String name) {
    List<String> values = parameters.get(name);
    return values == null ? null : values.get(0);
  }

  /** Empty if absent. */
  public String text(String name) {
    return Objects.toString(optional(name), "");
  }

  /** Zero if absent or empty. */
  public int integer(String name) {
    try {
      return text(name).isEmpty() ? 0 : Integer.parseInt(text(name));
    } catch (NumberFormatException e) {
      throw new InvalidFieldException(name, "must be an integer from 0 to " + Integer.MAX_VALUE);
    }
  }

  /** Zero if absent or empty. */
  public long longInteger(String name) {
    try {
      return text(name).isEmpty() ? 0 : Long.parseLong(text(name));
    } catch (NumberFormatException e) {
      throw new InvalidFieldException(name, "must be an integer from 0 to " + Long.MAX_VALUE);
    }
  }

  /** False if absent. */
  public boolean flag(String name) {
    String value = Objects.toString(optional(name), "false");
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new InvalidFieldException(name, "must be true or false");
    }
    return Boolean.parseBoolean(value);
  }

  // Quarkus has already refused a URL with a malformed escape.
  private static Map<String, List<String>> decode(String query) {
    return new QueryStringDecoder(
            query,
            UTF_8,
            /* hasPath= */ false,
            Integer.MAX_VALUE,
            /* semicolonIsNormalChar= */ true)
        .parameters();
  }
}
