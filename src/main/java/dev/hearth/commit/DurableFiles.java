package dev.hearth.commit;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * File operations on any of Hadoop's file systems, which throw where Hadoop returns false. It
 * remembers the local folders that it has changed, because Hadoop never syncs one.
 */
public final class DurableFiles {
  /** Begins the name of a folder that belongs to a change in progress. Readers skip it. */
  public static final String HIDDEN = ".hearth-";

  private final Configuration hadoop;
  private final Set<Path> unsynced = new LinkedHashSet<>();

  public DurableFiles(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  public static boolean isLocal(Path path) {
    String scheme = path.toUri().getScheme();
    return scheme == null || scheme.equals("file");
  }

  public FileSystem fileSystem(Path path) throws IOException {
    return path.getFileSystem(hadoop);
  }

  public boolean exists(Path path) throws IOException {
    return fileSystem(path).exists(path);
  }

  public boolean isFolder(Path path) throws IOException {
    try {
      return fileSystem(path).getFileStatus(path).isDirectory();
    } catch (FileNotFoundException e) {
      return false;
    }
  }

  /** What a folder holds, without the folders of changes in progress. Empty if it is missing. */
  public List<FileStatus> list(Path folder) throws IOException {
    try {
      return Stream.of(fileSystem(folder).listStatus(folder))
          .filter(child -> !child.getPath().getName().startsWith(HIDDEN))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** With the folders above it. Hadoop would start a chmod process for each local one. */
  public void create(Path folder) throws IOException {
    if (isLocal(folder)) {
      if (!file(folder).isDirectory()) {
        Files.createDirectories(file(folder).toPath());
      }
    } else if (!fileSystem(folder).mkdirs(folder)) {
      throw new IOException("Cannot create " + folder);
    }
    unsynced.add(folder.getParent());
  }

  public void move(Path from, Path to) throws IOException {
    if (!fileSystem(from).rename(from, to)) {
      throw new IOException("Cannot move %s to %s".formatted(from, to));
    }
    unsynced.add(from.getParent());
    unsynced.add(to.getParent());
  }

  /** With all that is in it. */
  public void delete(Path path) throws IOException {
    if (!fileSystem(path).delete(path, true) && exists(path)) {
      throw new IOException("Cannot delete " + path);
    }
    unsynced.add(path.getParent());
  }

  void deleteIfEmpty(Path folder) throws IOException {
    if (isFolder(folder) && fileSystem(folder).listStatus(folder).length == 0) {
      delete(folder);
    }
  }

  /** Puts the changes so far on disk. */
  void sync() throws IOException {
    for (Path folder : unsynced) {
      if (folder != null && isLocal(folder)) {
        sync(file(folder).toPath());
      }
    }
    unsynced.clear();
  }

  /** Puts a local file, or the entries of a local folder, on disk. */
  public static void sync(java.nio.file.Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    } catch (NoSuchFileException e) {
      // A later step of the same change has deleted it.
    }
  }

  public static File file(Path local) {
    return new File(local.toUri().getPath());
  }
}
