package dev.hearth.python.env;

import dev.hearth.common.SessionId;
import dev.hearth.common.Wait;
import java.io.IOException;
import java.util.Optional;

/** Where the workers of one JVM get the Python that their session asks for. */
public interface Environments {
  /**
   * Waits until the environment is built, which has its own time limit.
   *
   * @return empty if this JVM's own interpreter is the right one
   * @throws IOException with the cause and the remedy, in words for the session's user
   */
  Optional<HeldEnvironment> hold(SessionId session, PythonChoice choice)
      throws IOException, InterruptedException;

  /** Shows the calling thread's query as waiting for a build. */
  static Wait beginWait() {
    return Wait.begin(Wait.Reason.ENVIRONMENT, "The session's Python environment is being built.");
  }
}
