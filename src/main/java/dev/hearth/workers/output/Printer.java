package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import dev.hearth.variables.Variables;
import org.jspecify.annotations.Nullable;

/**
 * A Python process, whose children print through its descriptors too.
 *
 * @param session null for a process that serves the server itself
 * @param environment the session's variables that it has, whose values are masked
 */
public record Printer(@Nullable SessionId session, long pid, Variables environment) {
  public Printer(@Nullable SessionId session, long pid) {
    this(session, pid, Variables.EMPTY);
  }
}
