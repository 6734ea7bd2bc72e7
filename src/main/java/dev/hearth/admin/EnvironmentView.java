package dev.hearth.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session's variables as an operator sees them, and what is wrong with them. */
public record EnvironmentView(
    List<Variable> variables, long totalSizeBytes, boolean valid, List<Problem> problems) {
  public EnvironmentView {
    variables = List.copyOf(variables);
    problems = List.copyOf(problems);
  }

  /** The value is null unless the name matches {@code hearth.admin.visible-names}. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Variable(String name, long sizeBytes, String fingerprint, @Nullable String value) {}

  /** The name is null if the problem is with the environment as a whole. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Problem(String condition, @Nullable String name, String message) {}
}
