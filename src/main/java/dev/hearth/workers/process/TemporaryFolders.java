package dev.hearth.workers.process;

import com.google.common.io.MoreFiles;
import dev.hearth.common.SessionId;
import dev.hearth.common.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Confined workers' temporary folders: one for each user, with one for each session inside it. The
 * JVM never opens a path below a user's, where a worker may swap a folder for a link at any time.
 */
final class TemporaryFolders {
  private static final Logger LOG = LoggerFactory.getLogger(TemporaryFolders.class);

  private final Path root;
  private final Map<String, Path> byUser = new HashMap<>();

  /** All names are short, because multiprocessing puts Unix sockets below them. */
  TemporaryFolders(Path parent) {
    root = parent.resolve("tmp-" + UUID.randomUUID().toString().substring(0, 8));
  }

  Path root() {
    return root;
  }

  synchronized Path of(String user) throws IOException {
    if (byUser.isEmpty()) {
      Files.createDirectory(
          root, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    Path folder = byUser.computeIfAbsent(user, unused -> root.resolve("" + byUser.size()));
    return Files.createDirectories(folder);
  }

  /** The worker makes this folder itself. */
  Path of(SessionId session) throws IOException {
    return of(session.userId()).resolve(nameOf(session));
  }

  /** Guava deletes through open folders, and so follows no link. A FIFO could block it. */
  synchronized void remove(SessionId session) {
    Path users = byUser.get(session.userId());
    Path folder = users == null ? null : users.resolve(nameOf(session));
    if (folder != null && Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
      Threads.start(
          "hearth-temporary-files",
          () -> {
            try {
              MoreFiles.deleteRecursively(folder);
            } catch (IOException e) {
              LOG.debug("{} stays until this JVM ends", folder, e);
            }
          });
    }
  }

  private static String nameOf(SessionId session) {
    return Integer.toHexString(session.sessionId().hashCode());
  }
}
