package dev.hearth.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.SafeText;
import dev.hearth.common.StartFailure;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells bin/hearth the settings that must be known before the server's JVM starts. It runs in a JVM
 * of its own, whose only libraries are picocli and Commons IO.
 */
public final class JvmOptions {
  private static final String HEAP = "spark.driver.memory";
  private static final String OTHERS = "spark.driver.extraJavaOptions";
  static final Set<String> KEYS = Set.of(HEAP, OTHERS);

  private static final Pattern SIZE = Pattern.compile("(?i)(\\d+)([kmgt])?b?");

  // Spark has two option splitters: one is private, and the other takes a second to load.
  private static final Pattern QUOTED = Pattern.compile("\"([^\"\n]*)\"|'([^'\n]*)'");
  private static final Pattern OPTION = Pattern.compile("(?:" + QUOTED + "|\\S)++");

  private JvmOptions() {}

  /** Prints the heap's option, or an empty line, and then a line for each other option. */
  public static void main(String... arguments) {
    try {
      // The server reads the same flags next, and gives the warnings.
      Map<String, String> settings =
          LaunchOptions.parse(Arguments.read(arguments)).withoutPipes().settings(warning -> {});
      PrintStream out = new PrintStream(System.out, true, UTF_8);
      out.println(heap(settings));
      others(settings).forEach(out::println);
    } catch (StartFailure e) {
      System.err.println("hearth: " + SafeText.escape(String.valueOf(e.getMessage())));
      System.exit(1);
    }
  }

  static String heap(Map<String, String> settings) {
    String text = settings.getOrDefault(HEAP, "");
    Matcher size = SIZE.matcher(text);
    if (size.matches()) {
      return "-Xmx" + size.group(1) + (size.group(2) == null ? "m" : size.group(2));
    }
    if (text.isEmpty()) {
      return "";
    }
    throw new StartFailure(HEAP + " is no size. Write it as 512m or 4g.");
  }

  /** Splits at spaces, except between quotes. */
  static List<String> others(Map<String, String> settings) {
    return OPTION
        .matcher(settings.getOrDefault(OTHERS, ""))
        .results()
        .map(option -> QUOTED.matcher(option.group()).replaceAll("$1$2"))
        .toList();
  }
}
