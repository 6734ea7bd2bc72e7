package dev.hearth.session.snapshot;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** The local folders, besides the home, that a confined user's workers may read and may write. */
public record GrantedFolders(List<String> readable, List<String> writable) implements Serializable {
  public static final GrantedFolders NONE = new GrantedFolders(List.of(), List.of());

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

  public boolean isEmpty() {
    return readable.isEmpty() && writable.isEmpty();
  }
}
