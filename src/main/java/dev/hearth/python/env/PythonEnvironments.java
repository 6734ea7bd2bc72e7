package dev.hearth.python.env;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.SessionId;
import dev.hearth.common.Wait;
import dev.hearth.session.snapshot.PythonChoice;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.SparkException;

/** Gives this JVM's workers the Python environment that their session asks for. */
public interface PythonEnvironments {
  /**
   * Waits until the environment is built, which has its own time limit.
   *
   * @return empty if this JVM's own interpreter is the right one
   * @throws IOException with the cause and the remedy, in words for the session's user
   */
  Optional<HeldEnvironment> hold(SessionId session, PythonChoice choice)
      throws IOException, InterruptedException;

  /** Turns a failure of {@link #hold} into the error that the client gets. */
  static SparkException unavailable(IOException failure) {
    return SparkErrors.of(
        ErrorCondition.PYTHON_ENVIRONMENT_UNAVAILABLE, String.valueOf(failure.getMessage()));
  }

  /** Shows the calling thread's query as waiting for a build. */
  static Wait beginWait() {
    return Wait.begin(Wait.Reason.ENVIRONMENT, "The session's Python environment is being built.");
  }
}
