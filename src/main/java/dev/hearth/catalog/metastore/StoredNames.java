package dev.hearth.catalog.metastore;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The metastore trims names and lowers their case. Those that it would change are spelt out. */
final class StoredNames {
  private static final String PREFIX = "hearth__";
  private static final Pattern UNSAFE = Pattern.compile("[^a-z0-9]");
  private static final Pattern SPELT = Pattern.compile("_([0-9a-f]+)_");

  private StoredNames() {}

  static String encode(String name) {
    if (name.equals(name.toLowerCase(Locale.ROOT).trim()) && !name.startsWith(PREFIX)) {
      return name;
    }
    return PREFIX
        + UNSAFE.matcher(name).replaceAll(one -> "_%x_".formatted(one.group().codePointAt(0)));
  }

  static String decode(String stored) {
    if (!stored.startsWith(PREFIX)) {
      return stored;
    }
    return SPELT
        .matcher(stored.substring(PREFIX.length()))
        .replaceAll(
            one ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(one.group(1), 16))));
  }
}
