package dev.hearth.durable;

import java.io.IOException;
import java.io.InputStream;

/** What a {@link Part} wrote. It can be read until the entry changes. */
public interface StoredEntry {
  String name();

  /** Decrypts as it reads. A part lets the stream's failures pass: they mean a damaged record. */
  InputStream open() throws IOException;

  default byte[] bytes() throws IOException {
    try (InputStream in = open()) {
      return in.readAllBytes();
    }
  }
}
