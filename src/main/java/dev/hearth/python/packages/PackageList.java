package dev.hearth.python.packages;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.hearth.common.SafeText;
import dev.hearth.secrecy.UrlCredentials;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * Parses a requirements file. uv is not used for this: it would obey options such as --index-url,
 * and is too slow to run at each write of the conf.
 */
public final class PackageList {
  public static final int MAX_CHARACTERS = 2 << 20;
  public static final int MAX_PACKAGES = 2000;

  /** Ignored in a list, because workers always use the server's PySpark. */
  public static final Set<String> PYSPARK =
      Set.of("pyspark", "pyspark-client", "pyspark-connect", "py4j");

  /** The longest line, not counting its hashes. */
  private static final int MAX_LINE = 4000;

  private PackageList() {}

  /**
   * Returns the requirements, sorted, without duplicates and without PySpark's packages.
   *
   * @throws IllegalArgumentException with a sentence for the user
   */
  public static List<Requirement> parse(String text, boolean allowUrls) {
    if (text.length() > MAX_CHARACTERS) {
      throw new IllegalArgumentException(
          "It has %d characters, and the limit is %d.".formatted(text.length(), MAX_CHARACTERS));
    }
    // The second is a UTF-8 byte order mark that was decoded as Windows-1252.
    if (text.contains("\0") || text.contains("\u00EF\u00BB\u00BF")) {
      throw new IllegalArgumentException(
          "It holds NUL characters or a garbled byte order mark, so its file was read in the wrong"
              + " encoding. Open it with encoding='utf-8-sig', or 'utf-16' if it is UTF-16.");
    }
    List<Requirement> found = new ArrayList<>();
    StringBuilder joined = new StringBuilder();
    int number = 0;
    for (String line : (text.replace("\uFEFF", "") + "\n\n").lines().toList()) {
      number++;
      String content = withoutComment(CharMatcher.whitespace().collapseFrom(line, ' '));
      if (content.endsWith("\\")) {
        joined.append(content, 0, content.length() - 1).append(' ');
        continue;
      }
      read(joined.append(content).toString().strip(), number, allowUrls, found);
      joined.setLength(0);
      if (found.size() > MAX_PACKAGES) {
        throw new IllegalArgumentException("It names over %d packages.".formatted(MAX_PACKAGES));
      }
    }
    return found.stream().distinct().sorted(Comparator.comparing(Requirement::toString)).toList();
  }

  private static String withoutComment(String line) {
    int start = (" " + line).indexOf(" #");
    return (start < 0 ? line : line.substring(0, start)).strip();
  }

  private static void read(String line, int number, boolean allowUrls, List<Requirement> found) {
    try {
      for (Requirement one : requirementsOn(line)) {
        if (!PYSPARK.contains(one.name())) {
          checkUrl(one.url(), allowUrls);
          found.add(one);
        }
      }
    } catch (IllegalArgumentException e) {
      String shown = UrlCredentials.hiddenIn(line.substring(0, Math.min(line.length(), MAX_LINE)));
      throw new IllegalArgumentException(
          "Line %d (%s) %s".formatted(number, SafeText.cut(shown, 80), e.getMessage()));
    }
  }

  private static List<Requirement> requirementsOn(String line) {
    List<String> hashes =
        RequirementGrammar.HASH
            .matcher(line)
            .results()
            .map(hash -> hash.group(1))
            .sorted()
            .toList();
    String bare = RequirementGrammar.HASH.matcher(line).replaceAll("").strip();
    check(bare.length() <= MAX_LINE, "is over %d characters long.".formatted(MAX_LINE));
    check(
        !bare.matches("(-e|--editable)[ =].*"),
        "names a folder of the client's. Upload its wheel and name that, or leave it out, as"
            + " `uv export --no-emit-workspace` and `pip freeze --exclude-editable` do.");
    check(
        !(" " + bare).matches("[^;]* -.*"),
        "holds an option or a damaged hash. Name only packages: the operator chooses the indexes.");
    check(!bare.matches("[!%]?(uv )?pip3? install .*"), "is a command. Name only the packages.");
    check(!bare.matches("[\"'\\[].*"), "begins with a quote or a bracket. Leave those out.");

    // In a URL, a semicolon begins a marker only next to a space.
    String[] parts = bare.split(bare.contains("://") ? " ;|; " : ";", 2);
    String marker = parts.length == 1 ? "" : parts[1].strip();
    check(
        parts.length == 1 || isMarker(marker),
        "has no valid marker after its semicolon. Give each package a line of its own.");
    List<Requirement> found = requirementsIn(parts[0].strip(), marker, hashes);
    check(
        found.size() == 1 || (marker.isEmpty() && hashes.isEmpty()),
        "has a marker or a hash, so it must name exactly one package.");
    return found;
  }

  private static List<Requirement> requirementsIn(String text, String marker, List<String> hashes) {
    Matcher located = RequirementGrammar.LOCATED.matcher(text);
    if (located.matches()) {
      // pip freeze writes a wheel that was installed from a file in this way.
      String url = located.group("url");
      Matcher file = RequirementGrammar.WHEEL.matcher(url.startsWith("file:") ? pathOf(url) : "");
      return List.of(
          file.matches()
              ? requirement(located, "", marker, null, file.group("file"), hashes)
              : requirement(located, "", marker, url, null, hashes));
    }
    check(!text.contains("://"), "has a URL, which must be written as NAME @ URL.");
    List<Requirement> found = new ArrayList<>();
    int position = 0;
    while (position < text.length()) {
      Matcher next = RequirementGrammar.WHEEL.matcher(text).region(position, text.length());
      if (next.lookingAt()) {
        found.add(requirement(next, "", marker, null, next.group("file"), hashes));
      } else {
        check(
            next.usePattern(RequirementGrammar.NAMED).region(position, text.length()).lookingAt(),
            "is no requirement. Write NAME, NAME==VERSION or the name of an uploaded wheel.");
        String name = next.group("name");
        check(
            !RequirementGrammar.BARE_VERSION.matcher(name).matches(),
            "has a version by itself. Write NAME==VERSION.");
        check(
            !name.matches("(?i).*\\.(whl|txt|toml|tar\\.gz|zip)"),
            "names a file that is no wheel with its full name. Of a list, give the content.");
        String versions = Objects.toString(next.group("versions"), "").replaceAll("[ ()]", "");
        found.add(requirement(next, versions, marker, null, null, hashes));
      }
      position = next.end();
    }
    return found;
  }

  private static Requirement requirement(
      Matcher match,
      String versions,
      String marker,
      @Nullable String url,
      @Nullable String wheel,
      List<String> hashes) {
    String name = match.group("name").toLowerCase(Locale.ROOT).replaceAll("[-_.]+", "-");
    String extras = Objects.toString(match.group("extras"), "").replace(" ", "");
    return new Requirement(name, extras, versions, marker, url, wheel, hashes);
  }

  private static String pathOf(String url) {
    return URLDecoder.decode(url.replaceFirst("#.*", "").replace("+", "%2B"), UTF_8)
        .replace(' ', '_');
  }

  private static boolean isMarker(String marker) {
    String unquoted = marker.replaceAll("'[^']*+'|\"[^\"]*+\"", "");
    return marker.matches("[ -~&&[^$\\\\]]+")
        && RequirementGrammar.MARKER.matcher(marker).matches()
        && CharMatcher.is('(').countIn(unquoted) == CharMatcher.is(')').countIn(unquoted);
  }

  private static void checkUrl(@Nullable String url, boolean allowed) {
    if (url == null) {
      return;
    }
    check(
        url.matches("(https?|git\\+(https?|ssh))://.*"),
        "names a place on the client. Write NAME==VERSION, as `pip list --format=freeze` does.");
    check(allowed, "has a URL, and hearth.packages.allow-urls is off. Upload a wheel instead.");
    // uv would expand it from the server's own environment variables.
    check(!url.contains("${"), "has a variable in its URL. Write the value.");
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
