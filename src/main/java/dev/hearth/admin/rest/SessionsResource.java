package dev.hearth.admin.rest;

import dev.hearth.admin.Administration;
import dev.hearth.admin.EnvironmentView;
import dev.hearth.admin.SessionPage;
import dev.hearth.admin.SessionQuery;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.jboss.resteasy.reactive.RestPath;

/**
 * Sessions and their environments over REST. {@code META-INF/openapi.yaml} describes each route.
 */
@Path("/api/v1/sessions")
public class SessionsResource {
  /** The operations that an interrupt cancelled. */
  public record Interruption(List<String> operationIds) {}

  private final Administration administration;

  SessionsResource(Administration administration) {
    this.administration = administration;
  }

  @GET
  public SessionPage list(HttpServerRequest request) {
    Query query =
        Query.of(request, "user", "variable", "fingerprint", "search", "pageSize", "pageToken");
    return administration.listSessions(
        new SessionQuery(
            query.optional("user"),
            query.optional("variable"),
            query.text("fingerprint"),
            query.text("search"),
            query.integer("pageSize"),
            query.text("pageToken")));
  }

  @DELETE
  @Path("{sessionId}")
  public void close(@RestPath String sessionId, HttpServerRequest request) {
    administration.closeSession(Query.of(request, "user").session(sessionId));
  }

  @POST
  @Path("{sessionId}/interrupt")
  public Interruption interrupt(@RestPath String sessionId, HttpServerRequest request) {
    return new Interruption(
        administration.interruptSession(Query.of(request, "user").session(sessionId)));
  }

  @GET
  @Path("{sessionId}/environment")
  public EnvironmentView environment(@RestPath String sessionId, HttpServerRequest request) {
    return administration.getEnvironment(Query.of(request, "user").session(sessionId));
  }

  @DELETE
  @Path("{sessionId}/environment")
  public void clear(@RestPath String sessionId, HttpServerRequest request) {
    Query query = Query.of(request, "user", "name");
    administration.clearEnvironment(query.session(sessionId), query.optional("name"));
  }

  @DELETE
  @Path("{sessionId}/environment/{name}")
  public void clearOne(
      @RestPath String sessionId, @RestPath String name, HttpServerRequest request) {
    administration.clearEnvironment(Query.of(request, "user").session(sessionId), name);
  }
}
