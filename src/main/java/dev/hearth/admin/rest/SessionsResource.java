package dev.hearth.admin.rest;

import static org.eclipse.microprofile.openapi.annotations.enums.ParameterIn.QUERY;

import dev.hearth.admin.sessions.EnvironmentView;
import dev.hearth.admin.sessions.SessionAdministration;
import dev.hearth.admin.sessions.SessionPage;
import dev.hearth.admin.sessions.SessionQuery;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** Sessions and their environments over REST. */
@Path("/api/v1/sessions")
public class SessionsResource {
  /** The operations that an interrupt cancelled. */
  public record Interruption(List<String> operationIds) {}

  private static final String USER = "The session's user id, which may be empty.";

  private final SessionAdministration sessions;
  private final QueryParameters query;

  SessionsResource(SessionAdministration sessions, QueryParameters query) {
    this.sessions = sessions;
    this.query = query;
  }

  @GET
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "List live and stored sessions, ordered by user id and then by session id")
  @Parameter(name = "user", in = QUERY, description = "Only this user's, which may be empty.")
  @Parameter(name = "variable", in = QUERY, description = "Only those that hold this name.")
  @Parameter(name = "fingerprint", in = QUERY, description = "Only those that hold this value.")
  @Parameter(name = "search", in = QUERY, description = "Part of either id, in any case.")
  @Parameter(
      name = "valid",
      in = QUERY,
      schema = @Schema(type = SchemaType.BOOLEAN),
      description = "Only the valid ones, or only the invalid ones.")
  @Parameter(
      name = "running",
      in = QUERY,
      schema = @Schema(type = SchemaType.BOOLEAN),
      description = "Only those with running work, or only the idle ones.")
  @Parameter(name = "pageToken", in = QUERY, description = "The nextPageToken of the page before.")
  @Parameter(
      name = "pageSize",
      in = QUERY,
      schema = @Schema(type = SchemaType.INTEGER, format = "int32", minimum = "0"),
      description = "100 if absent or zero, and 1000 if greater than that.")
  public SessionPage listSessions() {
    return sessions.listSessions(
        new SessionQuery(
            query.optional("user"),
            query.optional("variable"),
            query.text("fingerprint"),
            query.text("search"),
            flagIfGiven("valid"),
            flagIfGiven("running"),
            query.integer("pageSize"),
            query.text("pageToken")));
  }

  @DELETE
  @Path("{sessionId}")
  @RolesAllowed("admin")
  @Operation(summary = "Close a session. Its client gets an error at its next call")
  @Parameter(name = "user", in = QUERY, required = true, description = USER)
  public void closeSession(@RestPath String sessionId) {
    sessions.closeSession(query.session(sessionId));
  }

  @POST
  @Path("{sessionId}/interrupt")
  @RolesAllowed("admin")
  @Operation(summary = "Cancel a session's running operations and stop its streaming queries")
  @Parameter(name = "user", in = QUERY, required = true, description = USER)
  public Interruption interruptSession(@RestPath String sessionId) {
    return new Interruption(sessions.interruptSession(query.session(sessionId)));
  }

  @GET
  @Path("{sessionId}/environment")
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "Show a session's variables, and what is wrong with them")
  @Parameter(name = "user", in = QUERY, required = true, description = USER)
  public EnvironmentView getEnvironment(@RestPath String sessionId) {
    return sessions.getEnvironment(query.session(sessionId));
  }

  @DELETE
  @Path("{sessionId}/environment")
  @RolesAllowed("admin")
  @Operation(summary = "Clear all variables, or one. Running queries keep their snapshot")
  @Parameter(name = "user", in = QUERY, required = true, description = USER)
  @Parameter(name = "name", in = QUERY, description = "Of any spelling. If absent, all go.")
  public void clearEnvironment(@RestPath String sessionId) {
    sessions.clearEnvironment(query.session(sessionId), query.optional("name"));
  }

  @DELETE
  @Path("{sessionId}/environment/{name}")
  @RolesAllowed("admin")
  @Operation(summary = "Clear one variable whose name a path can hold")
  @Parameter(name = "user", in = QUERY, required = true, description = USER)
  public void clearVariable(@RestPath String sessionId, @RestPath String name) {
    sessions.clearEnvironment(query.session(sessionId), name);
  }

  private @Nullable Boolean flagIfGiven(String name) {
    return query.optional(name) == null ? null : query.flag(name);
  }
}
