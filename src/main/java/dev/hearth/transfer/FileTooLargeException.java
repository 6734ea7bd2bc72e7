package dev.hearth.transfer;

import java.util.Objects;

/** A file that the limit or the disk has no room for. The message is meant for its sender. */
public final class FileTooLargeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  FileTooLargeException(String message) {
    super(message, null, false, false);
  }

  @Override
  public String getMessage() {
    return Objects.requireNonNull(super.getMessage());
  }
}
