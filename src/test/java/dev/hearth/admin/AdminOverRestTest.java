package dev.hearth.admin;

import static io.restassured.RestAssured.given;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hearth.admin.v1.AdminServiceGrpc;
import dev.hearth.admin.v1.PythonEnvironmentServiceGrpc;
import dev.hearth.admin.v1.QueryServiceGrpc;
import dev.hearth.admin.v1.SecretServiceGrpc;
import dev.hearth.admin.v1.SessionPythonServiceGrpc;
import dev.hearth.admin.v1.StreamServiceGrpc;
import dev.hearth.common.SessionId;
import dev.hearth.spark.Bridge;
import dev.hearth.variables.CurrentLimits;
import dev.hearth.variables.Limits;
import io.grpc.MethodDescriptor;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.http.ContentType;
import io.restassured.response.Response;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class AdminOverRestTest extends AdminBehaviour {
  private static final String LIMITS = "/api/v1/limits";

  @Override
  AdminClient client() {
    return new RestAdminClient();
  }

  @ParameterizedTest
  @ValueSource(strings = {"A", "a/b", "a%2Fb", "a;b", "名前"})
  void clearsOneVariableByItsPath(String name) {
    SessionId id = sessions.open(user, Map.of(name, "gone", "a", "kept"));
    deleteBelow(id, "/environment/" + URLEncoder.encode(name, UTF_8)).then().statusCode(204);
    assertThat(names(id)).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"/environment/%2E%2e", "/environment/..", "/environment/.", "/environment/A;x"})
  void aPathThatWouldBecomeAnotherCallIsRefused(String path) {
    SessionId id = sessions.open(user, Map.of("A", "kept"));
    assertProblem(deleteBelow(id, path), 400, "environment?name=");
    assertThat(names(id)).containsExactly("A");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"maxVariables": "5"}                        | maxVariables must be an integer
          {"maxVariables": 1.5}                        | maxVariables must be an integer
          {"maxVariables": null}                       | maxVariables must be an integer
          {"maxVariables": 2147483648}                 | maxVariables must be an integer
          {"maxTotalSizeBytes": 9223372036854775808}   | maxTotalSizeBytes must be an integer
          {"maxNameLength": 8, "maxVariable": 5}       | maxVariable is not one of the fields
          {"maxVariables": 5, "maxVariables": 6}       | maxVariables is given twice
          {"maxVariables": 5} {}                       | one object
          [5]                                          | one object
          ''                                           | one object
          {"maxVariables": 5                           | line 1, column 19
          {"maxVariables": [[[[[[[[[[5]]]]]]]]]]}      | maxVariables must be an integer
          """)
  void aBadBodyChangesNothing(String body, String complaint) {
    assertProblem(given().contentType(ContentType.JSON).body(body).patch(LIMITS), 400, complaint);
    assertThat(Bridge.get(CurrentLimits.class).get()).isEqualTo(Limits.DEFAULTS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " "})
  void aBlankQuotaIsNotTakenForNull(String blank) {
    assertProblem(
        given()
            .contentType(ContentType.JSON)
            .body(Map.of("maxSessionsPerUser", blank))
            .patch("/api/v1/quotas"),
        400,
        "maxSessionsPerUser must be an integer");
  }

  @ParameterizedTest
  @CsvSource({
    "PATCH, limits?dryRun=yes, 400, dryRun must be true or false",
    "PATCH, limits?dryRun=, 400, dryRun must be true or false",
    "GET, sessions?pageSize=ten, 400, pageSize must be an integer",
    "GET, sessions?user=a&user=b, 400, user is given twice",
    "GET, nothing, 404, No call has this path",
    "PUT, limits, 405, does not take this method"
  })
  void aBadRequestGetsProblemDetails(String method, String path, int status, String complaint) {
    assertProblem(
        given().contentType(ContentType.JSON).body("{}").request(method, "/api/v1/" + path),
        status,
        complaint);
  }

  @Test
  void aBodyMustSayThatItIsJson() {
    assertProblem(given().formParam("maxVariables", 1).patch(LIMITS), 415, "Content-Type");
  }

  @Test
  void theOpenApiDocumentHasEachCallOfTheGrpcServices() {
    JsonNode document = given().get("/q/openapi?format=json").as(JsonNode.class);
    List<String> operations = document.get("paths").findValuesAsText("operationId");
    assertThat(operations)
        .filteredOn(name -> !name.matches("clearVariable|.*Files?|listTables|listGrants"))
        .map(StringUtils::capitalize)
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(
                    AdminServiceGrpc.getServiceDescriptor(),
                    SecretServiceGrpc.getServiceDescriptor(),
                    StreamServiceGrpc.getServiceDescriptor(),
                    QueryServiceGrpc.getServiceDescriptor(),
                    PythonEnvironmentServiceGrpc.getServiceDescriptor(),
                    SessionPythonServiceGrpc.getServiceDescriptor())
                .flatMap(service -> service.getMethods().stream())
                .map(MethodDescriptor::getBareMethodName)
                .toList());
  }

  private Response deleteBelow(SessionId id, String encodedPath) {
    return given()
        .urlEncodingEnabled(false)
        .queryParam("user", user)
        .delete("/api/v1/sessions/" + id.sessionId() + encodedPath);
  }

  private static void assertProblem(Response response, int status, String complaint) {
    response
        .then()
        .statusCode(status)
        .contentType("application/problem+json")
        .body("status", equalTo(status), "detail", containsString(complaint));
  }
}
