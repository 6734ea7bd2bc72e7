package dev.hearth.durable.store;

import dev.hearth.store.Database;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Looks at SQLite's log of recent changes: a header, and then frames of one page each. SQLite
 * silently drops a frame that is incomplete, with the rest of its transaction.
 */
final class WriteAheadLog {
  private static final int HEADER_BYTES = 32;
  private static final int PAGE_SIZE_OFFSET = 8;
  private static final int FRAME_HEADER_BYTES = 24;

  private WriteAheadLog() {}

  /** A log that was cut exactly between two frames cannot be told from a whole one. */
  static boolean isCutShort(Path log) throws IOException {
    long size = log.toFile().length();
    // A trimmed log ends in the middle of a frame that it no longer needs.
    if (size == 0 || size == Database.TRIMMED_LOG_BYTES) {
      return false;
    }
    if (size < HEADER_BYTES) {
      return true;
    }
    try (DataInputStream in = new DataInputStream(Files.newInputStream(log))) {
      in.skipNBytes(PAGE_SIZE_OFFSET);
      long frame = FRAME_HEADER_BYTES + Integer.toUnsignedLong(in.readInt());
      return (size - HEADER_BYTES) % frame != 0;
    }
  }
}
