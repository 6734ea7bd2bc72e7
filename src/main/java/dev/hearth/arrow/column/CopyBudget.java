package dev.hearth.arrow.column;

/**
 * The heap that one copy of some rows may take.
 *
 * <p>A dictionary-encoded, constant or run-length vector can expand to any size, at any depth of
 * nesting. Measuring it first would cost as much as copying it. So the copy just begins, and is
 * aborted before the allocation that would exceed the budget.
 */
public final class CopyBudget {
  private final long mostBytes;
  private long spent;

  /** The copy needs more than its budget. */
  public static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Exceeded() {
      super(null, null, false, false);
    }
  }

  public CopyBudget(long mostBytes) {
    this.mostBytes = mostBytes;
  }

  public static CopyBudget unlimited() {
    return new CopyBudget(Long.MAX_VALUE);
  }

  public void spend(long bytes) {
    spent += bytes;
    if (spent > mostBytes) {
      throw new Exceeded();
    }
  }

  public long spent() {
    return spent;
  }
}
