package dev.hearth.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.hearth.files.executor.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds and removes the scratch folders of servers that crashed. A server locks a marker file in
 * each of its folders, and the operating system frees the lock however the server ends. A process
 * id would not do, because ids are reused and mean nothing in another container.
 */
final class OwnedFolders {
  static final String MARK = ".hearth-owner";

  private static final Logger LOG = LoggerFactory.getLogger(OwnedFolders.class);

  /** By real path. The channels stay open, since closing one frees its lock. */
  private final Map<Path, FileChannel> owned = new HashMap<>();

  /** Marks a folder as this server's, for as long as the process lives. */
  synchronized void claim(Path folder) {
    try {
      FileChannel mark = FileChannel.open(folder.resolve(MARK), CREATE_NEW, WRITE);
      owned.put(folder.toRealPath(), mark);
      mark.lock();
      // Write after locking, so that no other server finds a complete marker that is unlocked.
      mark.write(markOf(folder));
    } catch (IOException e) {
      LOG.warn("{} cannot be locked ({}), so it would stay after a crash", folder, e.toString());
    }
  }

  /** Removes the folders directly inside this one whose server is dead. */
  synchronized void removeAbandoned(Path parent) {
    for (File child : Folders.children(parent.toFile())) {
      try {
        if (Files.isDirectory(child.toPath(), NOFOLLOW_LINKS)
            && Files.isRegularFile(child.toPath().resolve(MARK), NOFOLLOW_LINKS)
            // Opening and closing one of its own marks would free this process's lock on it.
            && !owned.containsKey(child.toPath().toRealPath())) {
          removeIfAbandoned(child.toPath());
        }
      } catch (IOException | OverlappingFileLockException e) {
        LOG.debug("{} is another account's, is in use, or has just been removed", child, e);
      }
    }
  }

  private static void removeIfAbandoned(Path folder) throws IOException {
    try (FileChannel mark = FileChannel.open(folder.resolve(MARK), READ, WRITE, NOFOLLOW_LINKS)) {
      ByteBuffer expected = markOf(folder);
      ByteBuffer found = ByteBuffer.allocate(expected.remaining() + 1);
      mark.read(found);
      if (!found.flip().equals(expected) || mark.tryLock() == null) {
        return;
      }
      // The mark goes last, so that the next start finishes a removal that is cut short.
      boolean empty = true;
      for (File child : Folders.children(folder.toFile())) {
        empty &= child.getName().equals(MARK) || Folders.delete(child);
      }
      if (empty) {
        Files.delete(folder.resolve(MARK));
        Files.delete(folder);
        LOG.info("Removed {}, which a server that crashed had left", folder);
      }
    }
  }

  /** The marker's content. It names the folder, so a renamed or copied folder is never removed. */
  private static ByteBuffer markOf(Path folder) {
    return UTF_8.encode("version 1\n" + folder.getFileName() + "\n");
  }
}
