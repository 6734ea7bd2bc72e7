package dev.hearth.memory.guard;

/**
 * Whether a task that ended for lack of memory had filled the heap itself. It decides how many
 * attempts the task gets.
 */
public enum Verdict {
  GUILTY(1),
  UNCLEAR(3),
  INNOCENT(10),
  /** Not found guilty, but it has called a function, whose side effects must not happen twice. */
  UNREPEATABLE(1);

  private final int attempts;

  Verdict(int attempts) {
    this.attempts = attempts;
  }

  /** Whether the task runs again once it has had this verdict so many times. */
  public boolean allowsRetryAfter(int times) {
    return times < attempts;
  }
}
