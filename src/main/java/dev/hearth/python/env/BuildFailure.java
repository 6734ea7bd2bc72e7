package dev.hearth.python.env;

import java.io.IOException;

/** A failure whose message says all that the user needs. */
final class BuildFailure extends IOException {
  private static final long serialVersionUID = 1L;

  BuildFailure(String message) {
    super(message);
  }
}
