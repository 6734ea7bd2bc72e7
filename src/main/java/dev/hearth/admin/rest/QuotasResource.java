package dev.hearth.admin.rest;

import static org.eclipse.microprofile.openapi.annotations.enums.ParameterIn.QUERY;

import dev.hearth.admin.limits.QuotaAdministration;
import dev.hearth.quotas.QuotaTable;
import dev.hearth.quotas.QuotaValues;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;

/** The quotas over REST. */
@Path("/api/v1/quotas")
public class QuotasResource {
  private static final String USER =
      "Whose quotas, which may be the empty user id. If absent, the default.";

  private final QuotaAdministration quotas;
  private final QueryParameters query;

  QuotasResource(QuotaAdministration quotas, QueryParameters query) {
    this.quotas = quotas;
    this.query = query;
  }

  @GET
  @RolesAllowed({"viewer", "admin"})
  @Operation(summary = "Show the default quotas in force, and those of single users")
  public QuotaTable getQuotas() {
    return quotas.get();
  }

  @PATCH
  @RolesAllowed("admin")
  @Consumes({MediaType.APPLICATION_JSON, JsonBody.MERGE_PATCH})
  @Operation(summary = "Change all the given quotas or none, durably")
  @Parameter(name = "user", in = QUERY, description = USER)
  public QuotaTable updateQuotas(@RequestBodySchema(QuotaValues.class) InputStream body) {
    return quotas.update(query.optional("user"), JsonBody.read(body, QuotaValues.class));
  }

  @DELETE
  @RolesAllowed("admin")
  @Operation(summary = "Put the default back to the settings, or a user back to the default")
  @Parameter(name = "user", in = QUERY, description = USER)
  public QuotaTable resetQuotas() {
    return quotas.reset(query.optional("user"));
  }
}
