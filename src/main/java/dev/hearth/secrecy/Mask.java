package dev.hearth.secrecy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.variables.Variables;
import java.util.BitSet;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Replaces secret values in a text with asterisks. Besides the whole value it finds each of its
 * lines, its escaped forms in Python, SQL and JSON, and its start or end next to "...", which is
 * how Spark and pandas shorten text.
 */
public final class Mask {
  /** The Spark conf that brings hearth.admin.visible-names to executors. */
  public static final String VISIBLE_NAMES = "spark.hearth.visibleNames";

  public static final Mask NONE = new Mask(List.of());

  static final String REPLACEMENT = "********";

  /** Shorter values, such as "true", are not masked: they would hide too much harmless text. */
  private static final int MIN_BYTES = 8;

  /** How many lines of a value are masked separately. Each costs one more search of every text. */
  private static final int MAX_LINES = 200;

  private static final String ELLIPSIS = "...";

  /**
   * The characters of a text to hide.
   *
   * @param openFrom where the text ends in what may be the start of a value, or else its length
   */
  record Findings(BitSet hidden, int openFrom) {}

  private final List<String> forms;

  private Mask(List<String> forms) {
    this.forms = forms;
  }

  public static Mask of(Collection<String> values) {
    return new Mask(
        values.stream().flatMap(Mask::formsOf).filter(Mask::isLong).distinct().toList());
  }

  /** The values that are to be hidden. A secret's is, whatever its variable is called. */
  public static List<String> secretsIn(Variables environment, Predicate<String> visibleName) {
    return environment.variables().entrySet().stream()
        .filter(variable -> isLong(variable.getValue()))
        .filter(
            variable ->
                environment.secrets().containsKey(variable.getKey())
                    || !visibleName.test(variable.getKey()))
        .map(variable -> variable.getValue())
        .toList();
  }

  public String apply(String text) {
    return forms.isEmpty() ? text : render(text, find(text).hidden(), 0, text.length());
  }

  /** Masks the text and cuts it to the length. A value that the cut splits is masked too. */
  public String apply(String text, int length) {
    if (text.length() <= length) {
      return apply(text);
    }
    int end = length - ELLIPSIS.length();
    String start = text.substring(0, Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end);
    Findings findings = find(start);
    findings.hidden().set(findings.openFrom(), start.length());
    return render(start, findings.hidden(), 0, start.length()) + ELLIPSIS;
  }

  public Mask and(Mask other) {
    return new Mask(Stream.concat(forms.stream(), other.forms.stream()).distinct().toList());
  }

  Findings find(String text) {
    BitSet hidden = new BitSet();
    int openFrom = text.length();
    boolean shortened = !forms.isEmpty() && text.contains(ELLIPSIS);
    for (String form : forms) {
      openFrom = Math.min(openFrom, findStarts(text, form, hidden));
      if (shortened) {
        findEnds(text, form, hidden);
      }
    }
    return new Findings(hidden, openFrom);
  }

  /** The range of the text, with one replacement for each hidden run. */
  static String render(String text, BitSet hidden, int from, int to) {
    StringBuilder shown = new StringBuilder();
    int at = from;
    for (int run = hidden.nextSetBit(at); run >= 0 && run < to; run = hidden.nextSetBit(at)) {
      shown.append(text, at, run).append(REPLACEMENT);
      at = Math.min(hidden.nextClearBit(run), to);
    }
    return shown.append(text, at, to).toString();
  }

  /**
   * Marks each whole occurrence of the form, and each start of it that "..." follows. Returns where
   * the text ends in a start of the form, or else the text's length.
   */
  private static int findStarts(String text, String form, BitSet hidden) {
    String head = form.substring(0, Math.min(MIN_BYTES, form.length()));
    for (int at = text.indexOf(head); at >= 0; ) {
      int length = head.length();
      int most = Math.min(form.length(), text.length() - at);
      while (length < most && text.charAt(at + length) == form.charAt(length)) {
        length++;
      }
      // The match may have taken the first dot of "...", if the value has a dot there.
      int end = at + length;
      if (length == form.length()
          || text.startsWith(ELLIPSIS, end)
          || text.startsWith(ELLIPSIS, end - 1)) {
        hidden.set(at, end);
      } else if (length == most) {
        return at;
      }
      at = text.indexOf(head, at + (length == form.length() ? length - head.length() + 1 : 1));
    }
    for (int at = Math.max(0, text.length() - head.length() + 1); at < text.length(); at++) {
      if (text.regionMatches(at, head, 0, text.length() - at)) {
        return at;
      }
    }
    return text.length();
  }

  private static void findEnds(String text, String form, BitSet hidden) {
    String tail = form.substring(Math.max(0, form.length() - MIN_BYTES));
    for (int at = text.lastIndexOf(tail); at > 0; ) {
      int start = at;
      for (int own = form.length() - tail.length(); own > 0 && start > 0; own--, start--) {
        if (text.charAt(start - 1) != form.charAt(own - 1)) {
          break;
        }
      }
      if (text.startsWith(ELLIPSIS, start - ELLIPSIS.length())) {
        hidden.set(start, at + tail.length());
      }
      at = text.lastIndexOf(tail, start - 1);
    }
  }

  /** The spellings of a value. Workers' output has lost its carriage returns and empty lines. */
  private static Stream<String> formsOf(String value) {
    String escaped =
        value.replace("\\", "\\\\").replace("\r", "\\r").replace("\n", "\\n").replace("\t", "\\t");
    String json = escaped.replace("\"", "\\\"");
    return Stream.concat(
        Stream.of(
            value,
            value.replaceAll("(?:\r?\n)++", "\n"),
            escaped,
            escaped.replace("'", "\\'"),
            value.replace("'", "''"),
            json,
            inAscii(json)),
        value.lines().limit(MAX_LINES).map(String::strip));
  }

  /** As json.dumps writes it. */
  private static String inAscii(String text) {
    StringBuilder ascii = new StringBuilder();
    for (int at = 0; at < text.length(); at++) {
      char next = text.charAt(at);
      if (next >= ' ' && next <= '~') {
        ascii.append(next);
      } else {
        ascii.append("\\u").append(HexFormat.of().toHexDigits(next));
      }
    }
    return ascii.toString();
  }

  private static boolean isLong(String text) {
    return text.length() >= MIN_BYTES || text.getBytes(UTF_8).length >= MIN_BYTES;
  }

  /** Matches the names whose values may be shown. An empty regular expression matches none. */
  public static Predicate<String> visibleNames(String regex) {
    return regex.isEmpty() ? name -> false : Pattern.compile(regex).asMatchPredicate();
  }
}
