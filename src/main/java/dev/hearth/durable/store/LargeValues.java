package dev.hearth.durable.store;

import com.google.common.hash.Hashing;
import dev.hearth.store.DamagedRecord;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;

/**
 * Keeps large values as files, in a folder for each session. Writing a large upload into the
 * database would block every other session's changes.
 */
final class LargeValues {
  private final Path root;

  LargeValues(Path root) {
    this.root = root;
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  /** A path for a new value. The file and its folder are not created. */
  Path newFile(String serverId) {
    return folder(serverId).resolve(UUID.randomUUID().toString());
  }

  /** Syncs a finished file and its folders, so that it survives a power failure. */
  void settle(Path file) throws IOException {
    for (Path path = file; path != null && path.startsWith(root); path = path.getParent()) {
      sync(path);
    }
  }

  InputStream open(String serverId, String name) throws IOException {
    try {
      return Files.newInputStream(folder(serverId).resolve(name));
    } catch (NoSuchFileException e) {
      throw new DamagedRecord("a value's file is missing", e);
    }
  }

  boolean existFor(String serverId) {
    return folder(serverId).toFile().exists();
  }

  void keepFiles(String serverId, Set<String> names) {
    keep(folder(serverId), names);
  }

  void keepSessions(Collection<String> serverIds) {
    keep(root, serverIds.stream().map(LargeValues::folderName).collect(Collectors.toSet()));
  }

  void remove(String serverId) {
    FileUtils.deleteQuietly(folder(serverId).toFile());
  }

  private Path folder(String serverId) {
    return root.resolve(folderName(serverId));
  }

  /** Hashes the id, because one from a corrupted row must not become a path that is deleted. */
  private static String folderName(String serverId) {
    return Hashing.sha256().hashString(serverId, StandardCharsets.UTF_8).toString();
  }

  private static void keep(Path folder, Set<String> names) {
    File[] others = folder.toFile().listFiles(file -> !names.contains(file.getName()));
    for (File file : others == null ? new File[0] : others) {
      FileUtils.deleteQuietly(file);
    }
  }
}
