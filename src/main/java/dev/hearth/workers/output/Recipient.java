package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import dev.hearth.secrecy.Mask;
import java.util.function.Supplier;

/** Takes the sessions' lines of one JVM, and says what to hide in them. */
public interface Recipient {
  /** Whether a variable's value may be shown. */
  default boolean isVisible(String name) {
    return false;
  }

  /** Hides the session's other values, which a worker may have from a file or a closure. */
  default Supplier<Mask> maskOf(SessionId session) {
    return () -> Mask.NONE;
  }

  default void accept(SessionId session, OutputLine line) {}

  /** Only the driver gets these. */
  default void accept(Dispatch dispatch) {}
}
