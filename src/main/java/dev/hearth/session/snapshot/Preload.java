package dev.hearth.session.snapshot;

import com.google.common.base.Splitter;
import dev.hearth.common.SafeText;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The modules that a session wants imported before its workers are forked. The names are not
 * validated until {@link #problem} is called.
 */
public record Preload(List<String> modules) implements Serializable {
  public static final String CONF = "spark.hearth.python.preload";
  public static final Preload NOTHING = new Preload(List.of());

  private static final int MAX_MODULES = 100;
  private static final int MAX_LENGTH = 256;
  private static final Splitter NAMES =
      Splitter.on(Pattern.compile("[,\\s]")).omitEmptyStrings().limit(MAX_MODULES + 1);
  private static final String IDENTIFIER = "[\\p{L}_][\\p{L}\\p{M}\\p{Nd}_]*";
  private static final Pattern MODULE = Pattern.compile(IDENTIFIER + "(\\." + IDENTIFIER + ")*");

  public Preload {
    modules = List.copyOf(modules);
  }

  static Preload parse(String conf) {
    return new Preload(NAMES.splitToList(conf));
  }

  public boolean isEmpty() {
    return modules.isEmpty();
  }

  /** A message for the user if the list is invalid. */
  public Optional<String> problem() {
    if (modules.size() > MAX_MODULES) {
      return Optional.of("%s names more than %d modules.".formatted(CONF, MAX_MODULES));
    }
    return modules.stream()
        .filter(name -> name.length() > MAX_LENGTH || !MODULE.matcher(name).matches())
        .findFirst()
        .map(
            name ->
                ("%s holds '%s', which is no module's name. Give it names as import takes them,"
                        + " separated by commas, such as 'model,sklearn.svm'.")
                    .formatted(CONF, SafeText.cut(name, 64)));
  }
}
