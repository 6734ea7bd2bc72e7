package dev.hearth.durable.store;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A record is not what was written, so reading it again will not help. */
public final class DamagedRecord extends IOException {
  private static final long serialVersionUID = 1L;

  DamagedRecord(String what, @Nullable Throwable cause) {
    super(what, cause);
  }
}
