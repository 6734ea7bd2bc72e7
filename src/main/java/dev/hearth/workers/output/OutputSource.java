package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import dev.hearth.variables.Variables;
import org.jspecify.annotations.Nullable;

/**
 * The Python process that output comes from. Its children's output counts as its own.
 *
 * @param session null for a process that serves the server itself
 * @param environment the session's variables in that process, whose values are masked
 */
public record OutputSource(@Nullable SessionId session, long pid, Variables environment) {
  public OutputSource(@Nullable SessionId session, long pid) {
    this(session, pid, Variables.EMPTY);
  }
}
