package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import dev.hearth.secrecy.Mask;
import java.util.function.Supplier;

/** Receives the lines that this JVM's workers print, and says which values to mask in them. */
public interface OutputListener {
  /** Whether a variable's value may be shown. */
  default boolean isVisible(String name) {
    return false;
  }

  /**
   * A mask for the session's values that are not in the worker's environment, but may reach it
   * through a file or a closure.
   */
  default Supplier<Mask> maskOf(SessionId session) {
    return () -> Mask.NONE;
  }

  default void accept(SessionId session, OutputLine line) {}

  /** Receives a remote executor's update. Called only on the driver. */
  default void accept(ExecutorUpdate update) {}
}
