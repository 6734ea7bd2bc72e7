package dev.hearth.admin.python;

import static org.eclipse.microprofile.openapi.annotations.enums.ParameterIn.QUERY;

import dev.hearth.admin.python.PythonEnvironmentsView.PythonEnvironmentView;
import dev.hearth.admin.rest.QueryParameters;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestPath;

/** A session's Python over REST. */
@Path("/api/v1/sessions")
public class SessionPythonResource {
  /** Empty while the session uses the server's own Python. */
  public record HeldEnvironments(List<PythonEnvironmentView> environments) {}

  private final PythonAdministration python;
  private final QueryParameters query;

  SessionPythonResource(PythonAdministration python, QueryParameters query) {
    this.python = python;
    this.query = query;
  }

  @GET
  @Path("{sessionId}/python")
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "Show the Python environments that a session holds, the latest used first")
  @Parameter(
      name = "user",
      in = QUERY,
      required = true,
      description = "The session's user id, which may be empty.")
  public HeldEnvironments getSessionPython(@RestPath String sessionId) {
    return new HeldEnvironments(python.heldBy(query.session(sessionId)));
  }
}
