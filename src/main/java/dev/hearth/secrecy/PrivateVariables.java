package dev.hearth.secrecy;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Keeps the server's own settings and tokens from the Python processes that it starts. */
public final class PrivateVariables {
  /** A Connect client in a child process would send this variable as its token. */
  public static final String CONNECT_TOKEN = "SPARK_CONNECT_AUTHENTICATE_TOKEN";

  /** SmallRye also reads the lower-case and dotted spellings. */
  private static final Predicate<String> PRIVATE =
      Pattern.compile(
              "(?is)(HEARTH|QUARKUS|_[A-Z]+_(HEARTH|QUARKUS))[_.].*|_SPARK_(AUTH|SSL)_.*|"
                  + CONNECT_TOKEN)
          .asMatchPredicate();

  /** The variables that give pip and uv their indexes and credentials. */
  private static final Predicate<String> INDEX =
      Pattern.compile("(PIP|UV)_.*(INDEX|FIND_LINKS|PROXY).*").asMatchPredicate();

  /** Hearth's own index settings. These always count as secret, as a token may be in the path. */
  private static final Predicate<String> CONFIGURED_INDEX =
      Pattern.compile("(?i).*HEARTH.PACKAGES.(INDEXES|INTERPRETER.CHANNEL)").asMatchPredicate();

  /** The locale, the time zone, proxies, certificates, and where programs and libraries are. */
  private static final Predicate<String> HARMLESS =
      Pattern.compile(
              "LANG|LANGUAGE|LC_[A-Z]+|LOCPATH|TZ|TZDIR|PATH|LD_LIBRARY_PATH|PYTHON[A-Z0-9]+"
                  + "|(?i:(https?|all|no|grpc|no_grpc)_proxy)"
                  + "|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|GRPC_DEFAULT_SSL_ROOTS_FILE_PATH")
          .asMatchPredicate();

  private PrivateVariables() {}

  /** Whether a confined process inherits this variable of the server's. */
  public static boolean isHarmless(String name) {
    return HARMLESS.test(name);
  }

  /**
   * A command that inherits the JVM's environment, less Hearth's settings and index credentials.
   */
  public static ProcessBuilder command(List<String> arguments) {
    ProcessBuilder builder = installer(arguments);
    builder.environment().entrySet().removeIf(PrivateVariables::opensAnIndex);
    return builder;
  }

  /** Like {@link #command}, but keeps pip's and uv's index credentials. */
  public static ProcessBuilder installer(List<String> arguments) {
    ProcessBuilder builder = new ProcessBuilder(arguments);
    builder.environment().keySet().removeIf(PRIVATE);
    return builder;
  }

  public static Map<String, String> removedFrom(Map<String, String> variables) {
    return Map.copyOf(
        Maps.filterEntries(variables, one -> !PRIVATE.test(one.getKey()) && !opensAnIndex(one)));
  }

  public static boolean opensAnIndex(String name, String value) {
    return CONFIGURED_INDEX.test(name)
        || (INDEX.test(name)
            && (name.matches(".*_(USERNAME|PASSWORD)") || UrlCredentials.areIn(value)));
  }

  private static boolean opensAnIndex(Map.Entry<String, String> variable) {
    return opensAnIndex(variable.getKey(), variable.getValue());
  }
}
