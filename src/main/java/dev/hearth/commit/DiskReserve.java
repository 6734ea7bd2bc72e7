package dev.hearth.commit;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Random;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that keeps some room on the data folder's disk. A drop must write to the session store, to
 * {@code commits} and to the metastore before it frees anything, so on a full disk it deletes this
 * file first.
 */
public final class DiskReserve {
  private static final Logger LOG = LoggerFactory.getLogger(DiskReserve.class);
  private static final int BYTES = 16 << 20;

  private final File file;
  private final File folder;

  public DiskReserve(File folder) {
    this.folder = folder;
    this.file = new File(folder, "reserve");
  }

  public synchronized void releaseIfDiskIsFull() {
    if (folder.getUsableSpace() < BYTES && file.delete()) {
      LOG.warn("The data folder's disk is full, so a drop uses the room of {}", file);
    }
  }

  /** Makes the file if it is missing and there is room to spare. */
  public synchronized void refill() {
    if (file.length() == BYTES || folder.getUsableSpace() < 2L * BYTES) {
      return;
    }
    // Zeros would take no room on a file system that compresses.
    byte[] block = new byte[1 << 20];
    new Random().nextBytes(block);
    try (OutputStream out = Files.newOutputStream(file.toPath())) {
      for (int written = 0; written < BYTES; written += block.length) {
        out.write(block);
      }
    } catch (IOException e) {
      LOG.debug("The next write or drop tries again to make {}", file, e);
    }
  }
}
