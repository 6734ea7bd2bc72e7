package dev.hearth.secrecy;

import java.util.function.Supplier;

/** Masks a worker's stdout or stderr piece by piece, also where a value spans two pieces. */
public final class MaskedStream {
  /**
   * Pieces are never delayed. So if one ends in this many characters of a value, they are masked on
   * suspicion.
   */
  private static final int SUSPICIOUS_START = 4;

  private final Supplier<Mask> mask;

  /** The tail of the earlier pieces that may be the start of a value. */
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
