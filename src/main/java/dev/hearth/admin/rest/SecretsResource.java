package dev.hearth.admin.rest;

import dev.hearth.admin.secrets.SecretAdministration;
import dev.hearth.admin.secrets.SecretBody;
import dev.hearth.admin.secrets.SecretsView;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jboss.resteasy.reactive.RestPath;

/** The secrets over REST. */
@Path("/api/v1/secrets")
public class SecretsResource {
  /** JSON may spend six bytes on one of the value's. */
  private static final int MAX_BODY_BYTES = 8 * SecretAdministration.MAX_VALUE_BYTES;

  private final SecretAdministration secrets;

  SecretsResource(SecretAdministration secrets) {
    this.secrets = secrets;
  }

  @GET
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "List the secrets on which the caller has some right, without their values")
  public SecretsView listSecrets() {
    return secrets.list();
  }

  @PUT
  @Path("{name}")
  @RolesAllowed({"user", "admin"})
  @Consumes(MediaType.APPLICATION_JSON)
  @Operation(summary = "Make a secret, or rotate one that the caller manages")
  public void putSecret(
      @RestPath String name, @RequestBodySchema(SecretBody.class) InputStream body) {
    secrets.put(name, JsonBody.read(body, SecretBody.class, MAX_BODY_BYTES).value());
  }

  @DELETE
  @Path("{name}")
  @RolesAllowed({"user", "admin"})
  @Operation(summary = "Delete a secret that the caller manages, and its grants")
  public void deleteSecret(@RestPath String name) {
    secrets.delete(name);
  }
}
