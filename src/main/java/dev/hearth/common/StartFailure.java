package dev.hearth.common;

import java.nio.file.Path;

/**
 * Stops the start. Its message is the one line that the operator sees: the cause and the remedy.
 */
public final class StartFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public StartFailure(String line) {
    super(line);
  }

  public StartFailure(String line, Throwable cause) {
    super(line, cause);
  }

  public static StartFailure inUse(Path path) {
    return new StartFailure(
        "Another server uses %s. Stop it first, or give this one its own hearth.data-dir."
            .formatted(path));
  }
}
