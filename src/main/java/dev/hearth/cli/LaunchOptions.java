package dev.hearth.cli;

import dev.hearth.common.SafeText;
import dev.hearth.common.StartFailure;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/**
 * The settings on the command line. As with spark-submit, a dedicated flag such as --master beats
 * {@code --conf}, which beats a properties file. No message quotes a value, since it may be a
 * secret.
 */
final class LaunchOptions {
  @Option(names = "--properties-file")
  private List<String> files = new ArrayList<>();

  /** A list, not a map: picocli's error for a pair without "=" looks like its other errors. */
  @Option(names = {"--conf", "-c"})
  private List<String> pairs = new ArrayList<>();

  private final Map<String, String> fromFlags = new TreeMap<>();

  @Option(names = "--master")
  void master(String url) {
    fromFlags.put("spark.master", url);
  }

  @Option(names = "--jars")
  void jars(String jars) {
    fromFlags.put("spark.jars", jars);
  }

  @Option(names = "--packages")
  void packages(String coordinates) {
    fromFlags.put("spark.jars.packages", coordinates);
  }

  @Option(names = "--delta")
  void delta(boolean enabled) {
    fromFlags.put("hearth.delta.enabled", String.valueOf(enabled));
  }

  static LaunchOptions parse(List<String> arguments) {
    try {
      return Arguments.parse(new LaunchOptions(), arguments);
    } catch (IllegalArgumentException e) {
      throw new StartFailure(e.getMessage() + ". Run bin/hearth --help for the flags.", e);
    }
  }

  /**
   * Skips properties files that are pipes. A pipe can be read only once, and the server needs it.
   */
  LaunchOptions withoutPipes() {
    files.removeIf(file -> !new File(file).isFile());
    return this;
  }

  /** Merges all settings: each properties file in turn, then --conf, then the other flags. */
  Map<String, String> settings(Consumer<String> warnings) {
    Map<String, String> settings = new TreeMap<>();
    for (String file : files) {
      PropertiesFile.read(file, warnings)
          .forEach(
              (key, value) -> {
                if (!isOurs(key)) {
                  warnings.accept(
                      "Ignoring '%s' in the properties file: no spark.* or hearth.* key"
                          .formatted(SafeText.name(key)));
                } else if (JvmOptions.KEYS.contains(key) && !new File(file).isFile()) {
                  warnings.accept("Ignoring %s in a pipe. Give it with --conf.".formatted(key));
                } else {
                  settings.put(key, value);
                }
              });
    }
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2) {
        throw new StartFailure(
            "--conf number %s has no '='. Write --conf KEY=VALUE."
                .formatted(pairs.indexOf(pair) + 1));
      }
      if (!isOurs(parts[0])) {
        throw new StartFailure(
            "--conf takes keys that start with 'spark.' or 'hearth.', not '%s'. Check its spelling."
                .formatted(SafeText.cut(parts[0], 80)));
      }
      settings.put(parts[0], parts[1]);
    }
    settings.putAll(fromFlags);
    return settings;
  }

  private static boolean isOurs(String key) {
    return key.startsWith("spark.") || key.startsWith("hearth.");
  }
}
