package dev.hearth.engine;

import java.time.Instant;

/** A kind of work that a drain waits for. */
public interface RunningWork {
  /** What the work is, in the plural, for the log. */
  String description();

  /** Blocks until the work has ended or the deadline has passed, and says whether it ended. */
  boolean finishBy(Instant deadline);
}
