package dev.hearth.admin;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.google.common.collect.ImmutableMap;
import dev.hearth.errors.CallStatus;
import io.restassured.http.ContentType;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

final class RestAdminClient implements AdminClient {
  private record Route(String verb, String path, int status) {}

  private static final Map<String, Route> ROUTES =
      ImmutableMap.<String, Route>builder()
          .put("ListSessions", new Route("GET", "sessions", 200))
          .put("CloseSession", new Route("DELETE", "sessions/{sessionId}", 204))
          .put("InterruptSession", new Route("POST", "sessions/{sessionId}/interrupt", 200))
          .put("GetEnvironment", new Route("GET", "sessions/{sessionId}/environment", 200))
          .put("ClearEnvironment", new Route("DELETE", "sessions/{sessionId}/environment", 204))
          .put("GetLimits", new Route("GET", "limits", 200))
          .put("UpdateLimits", new Route("PATCH", "limits", 200))
          .put("ResetLimits", new Route("DELETE", "limits", 200))
          .put("PreviewLimits", new Route("GET", "limits/preview", 200))
          .put("GetOverrides", new Route("GET", "overrides", 200))
          .put("GetStatus", new Route("GET", "status", 200))
          .put("ListWorkers", new Route("GET", "workers", 200))
          .put("GetIdentity", new Route("GET", "identity", 200))
          .put("GetQuotas", new Route("GET", "quotas", 200))
          .put("UpdateQuotas", new Route("PATCH", "quotas", 200))
          .put("ResetQuotas", new Route("DELETE", "quotas", 200))
          .put("GetDataFolder", new Route("GET", "data-folder", 200))
          .buildOrThrow();

  @Override
  public JsonNode call(String method, Map<String, ?> fields) {
    Route route = ROUTES.get(method);
    RequestSpecification request = given();
    Map<String, Object> body = new HashMap<>();
    fields.forEach(
        (name, value) -> {
          if (name.equals("sessionId")) {
            request.pathParam(name, value);
          } else if (name.startsWith("max") && route.verb().equals("PATCH")) {
            body.put(name, value);
          } else {
            request.queryParam(name, value);
          }
        });
    if (route.verb().equals("PATCH")) {
      request.contentType(ContentType.JSON).body(body);
    }
    Response response = request.request(route.verb(), "/api/v1/" + route.path());
    if (response.statusCode() != route.status()) {
      throw failure(response);
    }
    return route.status() == 204 ? NullNode.getInstance() : response.as(JsonNode.class);
  }

  private static Failure failure(Response response) {
    assertThat(response.contentType()).startsWith("application/problem+json");
    assertThat(response.<Integer>path("status")).isEqualTo(response.statusCode());
    CallStatus kind =
        Stream.of(CallStatus.values())
            .filter(candidate -> candidate.httpStatus() == response.statusCode())
            .findAny()
            .orElseThrow();
    return new Failure(kind, response.path("field"), response.path("detail"));
  }
}
