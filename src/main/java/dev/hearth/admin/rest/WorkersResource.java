package dev.hearth.admin.rest;

import dev.hearth.admin.Administration;
import dev.hearth.admin.WorkersView;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** The Python workers over REST. */
@Path("/api/v1/workers")
public class WorkersResource {
  private final Administration administration;

  WorkersResource(Administration administration) {
    this.administration = administration;
  }

  @GET
  public WorkersView get(HttpServerRequest request) {
    Query.requireEmpty(request);
    return administration.listWorkers();
  }
}
