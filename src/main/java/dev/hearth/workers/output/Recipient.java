package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import java.util.function.Supplier;

/** Takes the sessions' lines of one JVM, and says what to hide in them. */
public interface Recipient {
  /** The Spark conf that brings hearth.admin.visible-names to executors. */
  String VISIBLE_NAMES = "spark.hearth.visibleNames";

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
