package dev.hearth.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Names that are allowed. One that ends in {@code *} stands for all that begin like it. */
public final class Allowlist {
  private final Set<String> names;
  private final List<String> prefixes;

  private Allowlist(List<String> entries) {
    names = Set.copyOf(entries);
    prefixes =
        entries.stream()
            .filter(entry -> entry.endsWith("*"))
            .map(entry -> entry.substring(0, entry.length() - 1))
            .toList();
  }

  /** From a setting, in which people put spaces after commas. */
  static Allowlist of(Optional<List<String>> setting) {
    return new Allowlist(setting.orElse(List.of()).stream().map(String::strip).toList());
  }

  /**
   * Reads a resource of this package. It holds names with white space between them, and comments
   * after a #. What stands in square brackets goes in front of the names that follow it.
   */
  public static Allowlist read(String resource) {
    List<String> entries = new ArrayList<>();
    String prefix = "";
    for (String word : text(resource).replaceAll("#.*", "").strip().split("\\s+", -1)) {
      if (word.startsWith("[")) {
        prefix = word.substring(1, word.length() - 1);
      } else {
        entries.add(prefix + word);
      }
    }
    return new Allowlist(entries);
  }

  public boolean has(String name) {
    return names.contains(name) || prefixes.stream().anyMatch(name::startsWith);
  }

  Allowlist inLowerCase() {
    return new Allowlist(names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList());
  }

  private static String text(String resource) {
    try {
      return Resources.toString(Resources.getResource(Allowlist.class, resource), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
