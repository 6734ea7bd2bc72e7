package dev.hearth.store;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A stored record is corrupt, so retrying will not help. */
public final class DamagedRecord extends IOException {
  private static final long serialVersionUID = 1L;

  public DamagedRecord(String what, @Nullable Throwable cause) {
    super(what, cause);
  }
}
