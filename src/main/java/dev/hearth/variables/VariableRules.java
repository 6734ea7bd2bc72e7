package dev.hearth.variables;

import static dev.hearth.variables.Variables.PREFIX;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.SafeText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Validates a session's variables against the limits and the rules for names and values. */
public final class VariableRules {
  private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  // Spark sets some of these only when a feature is on. While it is off, a worker would mistake a
  // user's value for Spark's.
  private static final List<String> RESERVED_PREFIXES =
      List.of("SPARK_", "PYSPARK_", "PYTHON_WORKER_FACTORY_");
  private static final List<String> RESERVED_NAMES =
      List.of(
          "OMP_NUM_THREADS",
          "PYTHON_DAEMON_KILL_WORKER_ON_FLUSH_FAILURE",
          "PYTHON_FAULTHANDLER_DIR",
          "PYTHON_TRACEBACK_DUMP_INTERVAL_SECONDS",
          "PYTHON_UNIX_DOMAIN_ENABLED");

  private VariableRules() {}

  /** The problem that a client is told of, if there is one. */
  public static Optional<Refusal> firstProblem(Variables environment, Limits limits) {
    return problems(environment, limits).stream().findFirst();
  }

  /** Every problem, in the order of {@link ErrorCondition} and then by name. */
  public static List<Refusal> problems(Variables environment, Limits limits) {
    List<Refusal> problems = new ArrayList<>();
    int count = environment.variables().size();
    if (count > limits.maxVariables()) {
      problems.add(tooMany(count, limits.maxVariables()));
    }
    environment
        .variables()
        .forEach(
            (name, value) -> {
              if (isReserved(name)) {
                problems.add(reserved(environment.prefixOf(name), name));
              } else if (name.length() > limits.maxNameLength() || !NAME.matcher(name).matches()) {
                problems.add(badName(environment.prefixOf(name), name, limits.maxNameLength()));
              }
              if (value.indexOf('\0') >= 0) {
                problems.add(badValue(name));
              }
              if (environment.keysOf(name).size() > 1) {
                problems.add(setTwice(name));
              }
            });
    if (environment.totalSizeBytes() > limits.maxTotalSizeBytes()) {
      problems.add(tooLarge(environment.totalSizeBytes(), limits.maxTotalSizeBytes()));
    }
    problems.sort(Comparator.comparing(Refusal::condition));
    return List.copyOf(problems);
  }

  private static boolean isReserved(String name) {
    return RESERVED_NAMES.contains(name) || RESERVED_PREFIXES.stream().anyMatch(name::startsWith);
  }

  private static Refusal tooMany(int count, int maxCount) {
    return new Refusal(
        ErrorCondition.PYTHON_WORKER_ENV_TOO_MANY_VARIABLES,
        null,
        Map.of("count", "" + count, "prefix", PREFIX, "maxCount", "" + maxCount),
        "The session's variables under '%s' number %s, and this server allows %s. Unset some."
            .formatted(PREFIX, count, maxCount));
  }

  private static Refusal reserved(String prefix, String name) {
    String shown = SafeText.name(name);
    String prefixes = String.join(", ", RESERVED_PREFIXES);
    String names = String.join(", ", RESERVED_NAMES);
    return new Refusal(
        ErrorCondition.RESERVED_PYTHON_WORKER_ENV_VAR_NAME,
        name,
        Map.of(
            "name", shown, "prefix", prefix, "reservedPrefixes", prefixes, "reservedNames", names),
        "The name '%s' under '%s' belongs to Spark. Choose one that starts with none of %s and is none of %s."
            .formatted(shown, prefix, prefixes, names));
  }

  private static Refusal badName(String prefix, String name, int maxLength) {
    String shown = SafeText.name(name);
    return new Refusal(
        ErrorCondition.INVALID_PYTHON_WORKER_ENV_VAR_NAME,
        name,
        Map.of(
            "name",
            shown,
            "prefix",
            prefix,
            "pattern",
            NAME.pattern(),
            "maxLength",
            "" + maxLength),
        "'%s' under '%s' cannot name a variable. A name matches %s and has at most %s characters."
            .formatted(shown, prefix, NAME.pattern(), maxLength));
  }

  private static Refusal badValue(String name) {
    String shown = SafeText.name(name);
    return new Refusal(
        ErrorCondition.INVALID_PYTHON_WORKER_ENV_VAR_VALUE,
        name,
        Map.of("name", shown, "prefix", PREFIX),
        "The value of '%s' under '%s' holds a NUL, which no process environment can carry. Encode it, for example as Base64."
            .formatted(shown, PREFIX));
  }

  private static Refusal setTwice(String name) {
    String shown = SafeText.name(name);
    return new Refusal(
        ErrorCondition.PYTHON_WORKER_ENV_SET_TWICE,
        name,
        Map.of("name", shown),
        "The variable '%s' cannot have both a value under '%s' and a secret under '%s'. Unset one."
            .formatted(shown, PREFIX, Variables.FROM_SECRET));
  }

  private static Refusal tooLarge(long size, long maxSize) {
    return new Refusal(
        ErrorCondition.PYTHON_WORKER_ENV_TOO_LARGE,
        null,
        Map.of("prefix", PREFIX, "size", "" + size, "maxSize", "" + maxSize),
        "The session's names and values under '%s' take %s bytes as UTF-8, and this server allows %s. Unset or shorten some."
            .formatted(PREFIX, size, maxSize));
  }
}
