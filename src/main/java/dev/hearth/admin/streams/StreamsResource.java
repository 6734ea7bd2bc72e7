package dev.hearth.admin.streams;

import static org.eclipse.microprofile.openapi.annotations.enums.ParameterIn.QUERY;

import dev.hearth.admin.rest.QueryParameters;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestPath;

/** Kept streams over REST. */
@Path("/api/v1/streams")
public class StreamsResource {
  private final StreamAdministration streams;
  private final QueryParameters query;

  StreamsResource(StreamAdministration streams, QueryParameters query) {
    this.streams = streams;
    this.query = query;
  }

  @GET
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "List the kept streams, by user and then by name")
  public StreamList listStreams() {
    return streams.list();
  }

  @DELETE
  @Path("{name}")
  @RolesAllowed({"user", "admin"})
  @Operation(summary = "End a kept stream for good. Its checkpoint stays")
  @Parameter(
      name = "user",
      in = QUERY,
      description = "Its user, which may be empty. The caller if absent.")
  public void deleteStream(@RestPath String name) {
    streams.delete(query.optional("user"), name);
  }
}
