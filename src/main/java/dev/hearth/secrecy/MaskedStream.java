package dev.hearth.secrecy;

import java.util.function.Supplier;

/** Masks one descriptor's lines, also where a value runs on from one piece into the next. */
public final class MaskedStream {
  /** A piece is not held back for the next, so an end that may begin a value is hidden unproven. */
  private static final int SUSPICIOUS_START = 4;

  private final Supplier<Mask> mask;

  /** The end of the pieces so far, as far as it may be the start of a value. */
  private String open = "";

  public MaskedStream(Supplier<Mask> mask) {
    this.mask = mask;
  }

  public String next(String piece, boolean endsLine) {
    int from = open.length();
    String text = open + piece + (endsLine ? "\n" : "");
    Mask.Findings findings = mask.get().find(text);
    open = text.substring(findings.openFrom());
    if (open.length() >= SUSPICIOUS_START) {
      findings.hidden().set(findings.openFrom(), text.length());
    }
    return Mask.render(text, findings.hidden(), from, from + piece.length());
  }
}
