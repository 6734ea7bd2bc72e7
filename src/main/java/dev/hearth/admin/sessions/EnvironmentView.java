package dev.hearth.admin.sessions;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.hearth.variables.Limits;
import dev.hearth.variables.VariableRules;
import dev.hearth.variables.Variables;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A session's variables as an operator sees them, and what is wrong with them. */
@Schema(name = "Environment")
public record EnvironmentView(
    List<Variable> variables,
    long totalSizeBytes,
    boolean valid,
    List<Problem> problems,
    @Schema(description = "Cleared or changed values that running queries or streams still use.")
        List<Variable> retained) {
  public EnvironmentView {
    variables = List.copyOf(variables);
    problems = List.copyOf(problems);
    retained = List.copyOf(retained);
  }

  /** One variable. */
  @Schema(requiredProperties = {"name", "sizeBytes", "fingerprint"})
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Variable(
      String name,
      @Schema(description = "The UTF-8 length of the name and the value.") long sizeBytes,
      @Schema(description = "A keyed hash of the value alone, which survives a restart.")
          String fingerprint,
      @Schema(description = "Present only if the name matches hearth.admin.visible-names.")
          @Nullable String value,
      @Schema(
              description =
                  "The secret that it comes from, if any. The fingerprint is then empty, and the size is the name's.")
          @Nullable String secret) {}

  /** A reason to refuse queries that need Python. */
  @Schema(requiredProperties = {"condition", "message"})
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Problem(
      String condition,
      @Schema(description = "The variable at fault, if the problem is with one.")
          @Nullable String name,
      String message) {
    public static List<Problem> of(Variables environment, Limits limits) {
      return VariableRules.problems(environment, limits).stream()
          .map(fault -> new Problem(fault.condition().qualifiedName(), fault.name(), fault.text()))
          .toList();
    }
  }
}
