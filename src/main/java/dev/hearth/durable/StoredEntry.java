package dev.hearth.durable;

import java.io.IOException;
import java.io.InputStream;

/** An entry that a {@link Part} wrote. It stays readable until the entry is next written. */
public interface StoredEntry {
  String name();

  /** Decrypts as it reads. Let the stream's exceptions propagate: they signal a damaged record. */
  InputStream open() throws IOException;

  default byte[] bytes() throws IOException {
    try (InputStream in = open()) {
      return in.readAllBytes();
    }
  }
}
