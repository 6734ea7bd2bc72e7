package dev.hearth.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.SafeText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Reads the command line, and parses it into a picocli command. */
final class Arguments {
  private Arguments() {}

  /** The arguments, which bin/hearth hands over in a file: any worker can read a command line. */
  static List<String> read(String[] given) {
    List<String> onCommandLine = recover(given);
    String file = System.clearProperty("arguments.file");
    if (file == null) {
      return onCommandLine;
    }
    try {
      byte[] bytes = Base64.getMimeDecoder().decode(Files.readAllBytes(Path.of(file)));
      List<String> words = List.of(new String(bytes, UTF_8).split("\0", -1));
      // Each word ends in NUL, and the first is the program's name.
      return words.subList(1, words.size() - 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns the arguments decoded as UTF-8, and resets the -D properties likewise. The JVM decodes
   * its command line in the locale's charset, which under LANG=C destroys every non-ASCII
   * character, and a variable given with --conf must arrive intact in any locale.
   */
  private static List<String> recover(String[] arguments) {
    List<String> words;
    try {
      String line = new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), UTF_8);
      if (line.chars().allMatch(character -> character < 128)) {
        return List.of(arguments);
      }
      words = List.of(line.substring(0, line.length() - 1).split("\0", -1));
    } catch (IOException e) {
      // macOS has no /proc, and its JVM always decodes arguments as UTF-8.
      return List.of(arguments);
    }
    int first = words.size() - arguments.length;
    for (String option : words.subList(0, first)) {
      int equals = option.indexOf('=');
      if (option.startsWith("-D") && equals > 2) {
        System.setProperty(option.substring(2, equals), option.substring(equals + 1));
      }
    }
    return words.subList(first, words.size());
  }

  /**
   * Throws {@link IllegalArgumentException} for a mistake. picocli's own messages are not used,
   * because they quote arguments, and one may be a secret.
   */
  static <T> T parse(T command, List<String> arguments) {
    try {
      new CommandLine(command)
          .setExpandAtFiles(false)
          .setOverwrittenOptionsAllowed(true)
          .setPosixClusteredShortOptionsAllowed(false)
          .parseArgs(arguments.toArray(String[]::new));
      return command;
    } catch (ParameterException e) {
      throw new IllegalArgumentException(mistake(e, arguments));
    }
  }

  private static String mistake(ParameterException error, List<String> arguments) {
    if (error instanceof UnmatchedArgumentException stray && !stray.getUnmatched().isEmpty()) {
      String word = stray.getUnmatched().get(0);
      return word.startsWith("--")
          ? "There is no flag " + SafeText.name(word.replaceFirst("(?s)[=\\s].*", ""))
          : "Argument %s is no flag and belongs to none".formatted(arguments.lastIndexOf(word) + 1);
    }
    if (error instanceof MissingParameterException missing
        && missing.getMissing().get(0) instanceof OptionSpec flag) {
      return flag.longestName() + " needs a value";
    }
    return "A flag has a value that it does not take";
  }
}
