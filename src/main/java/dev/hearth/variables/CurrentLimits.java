package dev.hearth.variables;

/** The limits in force. They are not Spark confs, so that no session can change them. */
public final class CurrentLimits {
  private volatile Limits limits = Limits.DEFAULTS;

  public Limits get() {
    return limits;
  }

  public void set(Limits changed) {
    limits = changed;
  }
}
