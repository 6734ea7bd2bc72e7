package dev.hearth.variables;

import dev.hearth.common.ErrorCondition;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One reason why a session's variables are invalid. It never holds a value.
 *
 * @param name the whole, unescaped name of the variable at fault, if one is
 * @param parameters the error's parameters, in which a name is cut and escaped
 * @param text the cause and the remedy, fit for a log line
 */
public record Refusal(
    ErrorCondition condition, @Nullable String name, Map<String, String> parameters, String text)
    implements Serializable {
  public Refusal {
    parameters = Map.copyOf(parameters);
  }

  /** The message in the form of Spark's own errors. */
  public String message() {
    return condition.message(text);
  }

  @Override
  public String toString() {
    return message();
  }
}
