package dev.hearth.cli;

import dev.hearth.common.SafeText;
import dev.hearth.common.StartFailure;
import io.smallrye.config.ConfigValidationException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Turns the exception that stopped a command into a one-line message. */
final class FailureLine {
  private static final Pattern CONVERSION =
      Pattern.compile("The config property (\\S+) with the config value (.*) threw .* converted ");

  private FailureLine() {}

  static String of(Throwable error) {
    return "hearth: " + SafeText.escape(cause(error).strip().replaceAll("\\s*\\R\\s*", " "));
  }

  private static String cause(Throwable error) {
    for (Throwable link : ExceptionUtils.getThrowableList(error)) {
      if (link instanceof StartFailure) {
        return String.valueOf(link.getMessage());
      }
      if (link instanceof ConfigValidationException invalid) {
        return problems(invalid) + ". Correct it; docs/configuration.md lists each setting.";
      }
    }
    return "The start failed: %s. Set HEARTH_JAVA_OPTS=-Dtrace.start=true for the stack trace."
        .formatted(ExceptionUtils.getRootCause(error));
  }

  private static String problems(ConfigValidationException invalid) {
    return IntStream.range(0, invalid.getProblemCount())
        .mapToObj(index -> invalid.getProblem(index).getMessage())
        .map(text -> text.replaceAll("SRCFG\\d+: |^java\\.[\\w.]+: |\\.$", ""))
        .map(text -> CONVERSION.matcher(text).replaceFirst("$1 cannot be $2: "))
        .collect(Collectors.joining("; "));
  }
}
