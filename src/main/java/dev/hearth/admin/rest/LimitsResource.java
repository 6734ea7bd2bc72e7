package dev.hearth.admin.rest;

import static org.eclipse.microprofile.openapi.annotations.enums.ParameterIn.QUERY;

import dev.hearth.admin.limits.LimitsAdministration;
import dev.hearth.admin.limits.LimitsChange;
import dev.hearth.admin.limits.LimitsPreview;
import dev.hearth.admin.limits.LimitsView;
import dev.hearth.common.InvalidFieldException;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jspecify.annotations.Nullable;

/** The limits over REST. */
@Path("/api/v1/limits")
public class LimitsResource {
  private final LimitsAdministration limits;
  private final QueryParameters query;

  LimitsResource(LimitsAdministration limits, QueryParameters query) {
    this.limits = limits;
    this.query = query;
  }

  @GET
  @RolesAllowed({"viewer", "admin"})
  @Operation(summary = "Show the limits in force")
  public LimitsView getLimits() {
    return limits.get();
  }

  @GET
  @Path("preview")
  @RolesAllowed({"viewer", "admin"})
  @Operation(summary = "List the sessions that other limits would break, each with its reasons")
  @Parameter(
      name = "maxVariables",
      in = QUERY,
      schema = @Schema(type = SchemaType.INTEGER, format = "int32", minimum = "0"))
  @Parameter(
      name = "maxNameLength",
      in = QUERY,
      schema = @Schema(type = SchemaType.INTEGER, format = "int32", minimum = "0"))
  @Parameter(
      name = "maxTotalSizeBytes",
      in = QUERY,
      schema = @Schema(type = SchemaType.INTEGER, format = "int64", minimum = "0"))
  public LimitsPreview previewLimits() {
    return limits.preview(
        LimitsChange.of(
            limit("maxVariables", Integer::valueOf, Integer.MAX_VALUE),
            limit("maxNameLength", Integer::valueOf, Integer.MAX_VALUE),
            limit("maxTotalSizeBytes", Long::valueOf, Long.MAX_VALUE)));
  }

  @PATCH
  @RolesAllowed("admin")
  @Consumes({MediaType.APPLICATION_JSON, JsonBody.MERGE_PATCH})
  @Operation(summary = "Change all the given limits or none, durably. No variable is deleted")
  @Parameter(
      name = "dryRun",
      in = QUERY,
      schema = @Schema(type = SchemaType.BOOLEAN),
      description = "Changes nothing, and only lists the sessions that would be invalid.")
  public LimitsView updateLimits(@RequestBodySchema(LimitsChange.class) InputStream body) {
    boolean dryRun = query.flag("dryRun");
    return limits.update(JsonBody.read(body, LimitsChange.class), dryRun);
  }

  @DELETE
  @RolesAllowed("admin")
  @Operation(summary = "Go back to the configured limits")
  public LimitsView resetLimits() {
    return limits.reset();
  }

  private <T> @Nullable T limit(String name, Function<String, T> parse, T greatest) {
    String text = query.optional(name);
    try {
      return text == null ? null : parse.apply(text);
    } catch (NumberFormatException e) {
      throw new InvalidFieldException(name, "must be an integer from 0 to " + greatest);
    }
  }
}
