package dev.hearth.python.packages;

import java.util.regex.Pattern;

/** The parts of a requirement, after PEP 508 and PEP 440. */
final class RequirementGrammar {
  private static final String NAME = "[A-Za-z0-9][A-Za-z0-9._-]*+(?<![._-])";
  private static final String EXTRAS =
      "(?<extras>\\[ *+(?:" + NAME + "(?: *+, *+" + NAME + ")*+)? *+])";
  private static final String VERSION =
      "(?i:v?(?:\\d++!)?\\d++(?:\\.\\d++)*+(?:\\.\\*"
          + "|(?:[-_.]?(?:alpha|beta|preview|pre|rc|a|b|c)[-_.]?\\d*+)?"
          + "(?:-\\d++|[-_.]?(?:post|rev|r)[-_.]?\\d*+)?(?:[-_.]?dev[-_.]?\\d*+)?"
          + "(?:\\+[a-z0-9]++(?:[-_.][a-z0-9]++)*+)?))";
  private static final String BOUND = "(?:=== *+[\\w.+!-]++|(?:[=!~<>]=|[<>]) *+" + VERSION + ")";
  private static final String BOUNDS = BOUND + "(?: *+, *+" + BOUND + ")*+";
  private static final String OPERAND =
      "(?:'[^']*+'|\"[^\"]*+\"|python_(?:full_)?version|os[_.]name|sys[_.]platform|extra"
          + "|platform[_.](?:release|system|version|machine|python_implementation)"
          + "|implementation_(?:name|version))";
  private static final String COMPARISON =
      "[( ]*+" + OPERAND + " *+(?:===|[=!~<>]=|[<>]|not ++in|in) *+" + OPERAND + "[) ]*+";

  /** A name with its extras and versions, and the separator before the next one on the line. */
  static final Pattern NAMED =
      Pattern.compile(
          "(?<name>%s)(?: *+%s)?(?: *+(?<versions>%s|\\( *+%s *+\\)))?(?:[ ,]++|$)"
              .formatted(NAME, EXTRAS, BOUNDS, BOUNDS));

  static final Pattern LOCATED =
      Pattern.compile("(?<name>%s) *+%s? *+@ *+(?<url>[!-~]++)".formatted(NAME, EXTRAS));

  /** A wheel's file name, which may follow a path on the client. */
  static final Pattern WHEEL =
      Pattern.compile(
          "(?:[^ ,]*[/\\\\])?(?<file>(?<name>[A-Za-z0-9][\\w.]*+)(?:-[\\w.+!]++){4,5}(?<=\\.whl))"
              + "%s?(?:[ ,]++|$)".formatted(EXTRAS));

  static final Pattern MARKER = Pattern.compile(COMPARISON + "(?:(?:and|or)" + COMPARISON + ")*+");
  static final Pattern HASH =
      Pattern.compile(" --hash[= ] *+(sha(?:256|384|512):[0-9a-fA-F]{64,128}+)(?= |$)");
  static final Pattern BARE_VERSION = Pattern.compile(VERSION);

  private RequirementGrammar() {}
}
