package dev.hearth.admin.python;

import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestPath;

/** The Python environments over REST. */
@Path("/api/v1/python-environments")
public class PythonEnvironmentsResource {
  private final PythonAdministration environments;

  PythonEnvironmentsResource(PythonAdministration environments) {
    this.environments = environments;
  }

  @GET
  @RolesAllowed({"viewer", "admin"})
  @Operation(summary = "List the Python environments, the latest used first")
  public PythonEnvironmentsView listPythonEnvironments() {
    return environments.list();
  }

  @DELETE
  @Path("{id}")
  @RolesAllowed("admin")
  @Operation(summary = "Remove an unused environment, so that its set is resolved anew")
  public void deletePythonEnvironment(@RestPath String id) {
    environments.delete(id);
  }
}
