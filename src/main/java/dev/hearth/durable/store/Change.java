package dev.hearth.durable.store;

import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts or removes one entry of a record.
 *
 * @param content null to remove it
 */
public record Change(String kind, String name, @Nullable Content content) {
  /** Writes an entry's value. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  public static Change removal(String kind, String name) {
    return new Change(kind, name, null);
  }
}
