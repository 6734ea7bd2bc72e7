package dev.hearth.cli;

import dev.hearth.common.SafeText;
import dev.hearth.common.SavedText;
import dev.hearth.common.StartFailure;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a properties file, and warns of likely mistakes, such as a quoted value. */
final class PropertiesFile {
  /**
   * A backslash that Properties would silently drop: the one in a regular expression's \d, or a
   * line continuation with a space after it.
   */
  private static final Pattern LOST_BACKSLASH =
      Pattern.compile("(?<!\\\\)(\\\\\\\\)*+\\\\([^tnrfu=:#! ]| +$)");

  private PropertiesFile() {}

  static Map<String, String> read(String file, Consumer<String> warnings) {
    Consumer<String> doubts = doubt -> warnings.accept("Check %s: %s.".formatted(file, doubt));
    try {
      String text = SavedText.decode(Files.readAllBytes(Path.of(file))).text();
      checkBackslashes(text.lines().toList(), doubts);
      return parse(text, doubts);
    } catch (CharacterCodingException e) {
      throw new StartFailure("The properties file " + file + " is not UTF-8. Save it as UTF-8.", e);
    } catch (IOException | InvalidPathException e) {
      throw new StartFailure(
          "The properties file %s cannot be read (%s). Check its path and its permissions."
              .formatted(file, e.getClass().getSimpleName()),
          e);
    } catch (IllegalArgumentException e) {
      throw new StartFailure(
          "The properties file " + file + " has a broken \\u escape. Double each backslash.", e);
    }
  }

  private static Map<String, String> parse(String text, Consumer<String> doubts)
      throws IOException {
    Map<String, String> settings = new TreeMap<>();
    new Properties() {
      @Override
      public synchronized @Nullable Object put(Object key, Object written) {
        String name = SafeText.cut(key.toString(), 80);
        // Trims only spaces and tabs: an escaped line break at either end is deliberate.
        String value = written.toString().replaceAll("^[ \t\f]+|[ \t\f]+\\z", "");
        SavedText.doubtAbout(value)
            .ifPresent(doubt -> doubts.accept("the value of " + name + " " + doubt));
        String earlier = settings.put(key.toString(), value);
        if (earlier != null && !earlier.equals(value)) {
          doubts.accept(name + " is set twice, and only the later value counts");
        }
        return earlier;
      }
    }.load(new StringReader(text));
    return settings;
  }

  private static void checkBackslashes(List<String> lines, Consumer<String> doubts) {
    for (int index = 0; index < lines.size(); index++) {
      String line = lines.get(index);
      if (!line.matches("\\s*[#!].*") && LOST_BACKSLASH.matcher(line).find()) {
        doubts.accept(
            "line %s loses a backslash. Write two for one, and no blank behind one that ends a line"
                .formatted(index + 1));
      }
    }
  }
}
