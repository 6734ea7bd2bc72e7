package dev.hearth.admin.rest;

import dev.hearth.admin.limits.LimitsAdministration;
import dev.hearth.admin.limits.Overrides;
import dev.hearth.admin.server.IdentityView;
import dev.hearth.admin.server.ServerAdministration;
import dev.hearth.admin.server.StatusView;
import dev.hearth.admin.server.WorkersView;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The server and the caller over REST. */
@Path("/api/v1")
public class ServerResource {
  private final ServerAdministration server;
  private final LimitsAdministration limits;

  ServerResource(ServerAdministration server, LimitsAdministration limits) {
    this.limits = limits;
    this.server = server;
  }

  @GET
  @Path("workers")
  @RolesAllowed({"viewer", "admin"})
  @Operation(summary = "List the Python workers of each executor, as it last reported them")
  public WorkersView listWorkers() {
    return server.listWorkers();
  }

  @GET
  @Path("data-folder")
  @RolesAllowed({"viewer", "admin"})
  @Operation(summary = "Show how full the data folder's file system is")
  public ServerAdministration.DataFolder getDataFolder() {
    return server.getDataFolder();
  }

  @GET
  @Path("status")
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "Show whether the server is draining or short of memory")
  public StatusView getStatus() {
    return server.getStatus();
  }

  @GET
  @Path("overrides")
  @RolesAllowed({"viewer", "admin"})
  @Operation(
      summary = "Name the limits and default quotas that were changed, and beat their settings")
  public Overrides getOverrides() {
    return limits.overrides();
  }

  @GET
  @Path("identity")
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "Tell the caller who it is")
  public IdentityView getIdentity() {
    return server.getIdentity();
  }
}
