package dev.hearth.admin.rest;

import static org.eclipse.microprofile.openapi.OASFactory.createAPIResponse;
import static org.eclipse.microprofile.openapi.OASFactory.createContent;
import static org.eclipse.microprofile.openapi.OASFactory.createMediaType;
import static org.eclipse.microprofile.openapi.OASFactory.createSchema;
import static org.eclipse.microprofile.openapi.OASFactory.createSecurityRequirement;

import dev.hearth.errors.ProblemDetails;
import dev.hearth.quotas.Quota;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.media.Schema.SchemaType;
import org.eclipse.microprofile.openapi.models.parameters.Parameter;
import org.eclipse.microprofile.openapi.models.responses.APIResponse;

/** Adds to the generated OpenAPI document what holds for every route, so that none repeats it. */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public class ApiDescription implements OASFilter {
  private static final Map<String, String> EXAMPLES =
      Map.of("user", "ada", "sessionId", "7c1f0f0e-52a4-4f0b-9d3e-0b6f1a2c8d55", "name", "API_KEY");

  @Override
  public Parameter filterParameter(Parameter parameter) {
    parameter.setExample(EXAMPLES.get(parameter.getName()));
    return parameter.getSchema() != null
        ? parameter
        : parameter.schema(createSchema().addType(SchemaType.STRING)).allowEmptyValue(true);
  }

  @Override
  public Operation filterOperation(Operation operation) {
    // Quarkus's additions for @RolesAllowed know of neither problem details nor an open server.
    operation.setSecurity(null);
    operation.getResponses().removeAPIResponse("401");
    operation.getResponses().removeAPIResponse("403");
    operation
        .getResponses()
        .addAPIResponse("4XX", problem("The request is refused, and the detail says why."))
        .addAPIResponse("500", problem("The call failed, and the server's log says why."));
    return operation;
  }

  /** Marks all fields of a response as required, unless its schema lists the required ones. */
  @Override
  public Schema filterSchema(Schema schema) {
    boolean isAnswer =
        schema.getProperties() != null && schema.getAdditionalPropertiesSchema() == null;
    return isAnswer && schema.getRequired() == null
        ? schema.required(List.copyOf(schema.getProperties().keySet()))
        : schema;
  }

  @Override
  public void filterOpenAPI(OpenAPI document) {
    document
        .addSecurityRequirement(createSecurityRequirement().addScheme("bearer"))
        .addSecurityRequirement(createSecurityRequirement());
    // The quotas are a map in Java, which SmallRye cannot describe name by name.
    Schema quotas =
        createSchema()
            .addType(SchemaType.OBJECT)
            .description("Null lifts a quota. One that a change leaves out stays as it is.")
            .additionalPropertiesSchema(createSchema().booleanSchema(false));
    for (Quota quota : Quota.values()) {
      quotas.addProperty(
          quota.jsonName(),
          createSchema()
              .type(List.of(SchemaType.INTEGER, SchemaType.NULL))
              .format("int64")
              .minimum(BigDecimal.valueOf(quota.minimum()))
              .maximum(BigDecimal.valueOf(quota.maximum())));
    }
    document.getComponents().addSchema("QuotaValues", quotas).removeSchema("OptionalLong");
  }

  private static APIResponse problem(String description) {
    return createAPIResponse()
        .description(description)
        .content(
            createContent()
                .addMediaType(
                    ProblemDetails.MEDIA_TYPE,
                    createMediaType().schema(createSchema().ref("Error"))));
  }
}
