package dev.hearth.python.env;

import dev.hearth.common.SessionId;
import dev.hearth.session.snapshot.PythonChoice;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What an executor asks the driver. Any question may be answered with {@link Unavailable}. */
public sealed interface EnvironmentMessage extends Serializable {
  /** Answered with {@link Terms}. */
  record TermsWanted() implements EnvironmentMessage {}

  /**
   * Answered with a {@link Resolution}.
   *
   * @param first whether to try again if the driver's last attempt failed
   */
  record LockWanted(SessionId session, PythonChoice choice, boolean first)
      implements EnvironmentMessage {}

  /** Answered with some of the wheel's bytes, or with none at its end. */
  record WheelWanted(String environment, String name, long offset) implements EnvironmentMessage {}

  /** The operator's package settings, and the minor version of the driver's own Python. */
  record Terms(PackageSettings settings, String version) implements Serializable {}

  /** The state of a resolution. If it is done and the lock is null, no environment is needed. */
  record Resolution(boolean done, @Nullable Lock lock) implements Serializable {}

  /** A failure, with a reason that is shown to the session's user. */
  record Unavailable(String reason) implements Serializable {}
}
