package dev.hearth.session.snapshot;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The local folders, besides the home, that a confined user's workers may read and may write.
 *
 * @param inodes the kernel grants a folder and not its path, so one that is replaced needs new
 *     workers
 */
public record GrantedFolders(List<String> readable, List<String> writable, String inodes)
    implements Serializable {
  public static final GrantedFolders NONE = new GrantedFolders(List.of(), List.of(), "");

  public GrantedFolders {
    readable = List.copyOf(readable);
    writable = List.copyOf(writable);
  }

  /** Each right as a letter and a path, which is no variable's name. Workers read this form. */
  public List<String> marks() {
    return Stream.concat(
            readable.stream().map(path -> "r" + path), writable.stream().map(path -> "w" + path))
        .toList();
  }

  /** The same paths, with the folders that they lead to now. */
  public GrantedFolders now() {
    return new GrantedFolders(
        readable,
        writable,
        marks().stream().map(mark -> inode(mark.substring(1))).collect(Collectors.joining()));
  }

  private static String inode(String path) {
    try {
      BasicFileAttributes folder = Files.readAttributes(Path.of(path), BasicFileAttributes.class);
      return String.valueOf(folder.fileKey());
    } catch (IOException missing) {
      return "-";
    }
  }

  public boolean isEmpty() {
    return readable.isEmpty() && writable.isEmpty();
  }
}
