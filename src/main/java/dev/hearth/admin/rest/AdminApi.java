package dev.hearth.admin.rest;

import dev.hearth.errors.ProblemDetails;
import jakarta.ws.rs.core.Application;
import org.eclipse.microprofile.openapi.annotations.Components;
import org.eclipse.microprofile.openapi.annotations.OpenAPIDefinition;
import org.eclipse.microprofile.openapi.annotations.enums.SecuritySchemeType;
import org.eclipse.microprofile.openapi.annotations.info.Info;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.security.SecurityScheme;

/** The head of the OpenAPI document. */
@OpenAPIDefinition(
    info =
        @Info(
            title = "Hearth admin API",
            version = "1",
            description =
                "No call creates a session or resets its idle timer. Unknown or repeated fields and parameters are errors. GET needs the role viewer, and all else admin. The role user may list and read its own sessions and queries, cancel those queries, and read their output. The roles user, gateway and admin have the files of their own home."),
    components =
        @Components(
            schemas = @Schema(name = "Error", implementation = ProblemDetails.class),
            securitySchemes =
                @SecurityScheme(
                    securitySchemeName = "bearer",
                    type = SecuritySchemeType.HTTP,
                    scheme = "bearer")))
public class AdminApi extends Application {}
