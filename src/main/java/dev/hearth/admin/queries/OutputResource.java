package dev.hearth.admin.queries;

import static org.eclipse.microprofile.openapi.annotations.enums.ParameterIn.QUERY;

import dev.hearth.admin.rest.QueryParameters;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestPath;

/** A session's output over REST. */
@Path("/api/v1/sessions")
public class OutputResource {
  private final OutputAdministration output;
  private final QueryParameters query;

  OutputResource(OutputAdministration output, QueryParameters query) {
    this.output = output;
    this.query = query;
  }

  /** Viewers pass the role check only to get an error that says whose token they need. */
  @GET
  @Path("{sessionId}/output")
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "Read what a session's workers print. For its user and for admin alone")
  @Parameter(
      name = "user",
      in = QUERY,
      required = true,
      description = "The session's user id, which may be empty.")
  @Parameter(
      name = "after",
      in = QUERY,
      schema = @Schema(type = SchemaType.INTEGER, format = "int64", minimum = "0"),
      description = "The next of the answer before. An answer holds 1000 lines at most.")
  public OutputView getOutput(@RestPath String sessionId) {
    return output.output(query.optional("user"), sessionId, query.longInteger("after"));
  }
}
