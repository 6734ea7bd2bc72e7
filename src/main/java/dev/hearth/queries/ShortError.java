package dev.hearth.queries;

import dev.hearth.secrecy.Mask;
import dev.hearth.workers.output.FunctionErrors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An error as the history keeps it. A Python error has three parts: the traceback, the exception
 * and the worker's printed lines. Each is cut by itself, so that a long one pushes no other out.
 *
 * @param message the first two parts
 * @param output the printed lines with their heading, or nothing
 */
public record ShortError(String message, String output) {
  /** Leaves room for the line breaks between the parts, within 4,000 characters. */
  private static final int LENGTH = 3_996;

  /** What a part keeps at least, however long the others are. */
  private static final int SHARE = LENGTH / 3;

  private static final int READ = 1 << 20;
  private static final String GAP = "...\n...";
  private static final Pattern JVM_FRAME = Pattern.compile("\n\t(at |\\.\\.\\. \\d)[^\n]*");
  private static final Pattern UNINDENTED = Pattern.compile("\n(?=\\S)");

  /** Masks before it cuts, since a cut could leave a piece of a value that no mask finds. */
  static ShortError of(String raw, Mask mask) {
    String bare = FunctionErrors.withoutOutput(raw);
    String message = cleaned(bare, mask);
    int split = exceptionStart(message);
    String frames = message.substring(0, split);
    String exception = message.substring(split);
    String output = cleaned(raw.substring(bare.length()), mask);
    exception = cut(exception, LENGTH - least(frames) - least(output));
    frames = cut(frames, LENGTH - exception.length() - least(output));
    output = cut(output, LENGTH - exception.length() - frames.length());
    return new ShortError(frames + exception, output);
  }

  ShortError masked(Mask mask) {
    return new ShortError(mask.apply(message), mask.apply(output));
  }

  String text() {
    return output.isEmpty() ? message : message + "\n\n" + output;
  }

  private static String cleaned(String text, Mask mask) {
    return JVM_FRAME.matcher(mask.apply(text, READ)).replaceAll("").strip();
  }

  /** Python names the exception in the first line after its last frame that is not indented. */
  private static int exceptionStart(String message) {
    int frame = message.lastIndexOf("\n  File \"");
    Matcher line = UNINDENTED.matcher(message);
    return frame >= 0 && line.find(frame) ? line.start() : 0;
  }

  private static int least(String part) {
    return Math.min(part.length(), SHARE);
  }

  /** Takes the middle out of a part that is too long. */
  private static String cut(String part, int length) {
    if (part.length() <= length) {
      return part;
    }
    int half = (length - GAP.length()) / 2;
    int rest = part.length() - half;
    return part.substring(0, Character.isLowSurrogate(part.charAt(half)) ? half - 1 : half)
        + GAP
        + part.substring(Character.isLowSurrogate(part.charAt(rest)) ? rest + 1 : rest);
  }
}
