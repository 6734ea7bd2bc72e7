package dev.hearth.session.snapshot;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Optional;

/**
 * One immutable version of a module, file or archive that a session has uploaded.
 *
 * @param name the file name
 * @param place its name in the workers' folder: the file name, or the alias after an archive's #
 * @param sha256 of its bytes
 * @param listedAs what SQL's LIST commands show for it
 */
public record Uploaded(
    Kind kind, String name, String place, String sha256, long bytes, String listedAs)
    implements Serializable {
  /** The kinds of upload, with the prefix of their artifact names in Spark Connect. */
  public enum Kind {
    CODE("pyfiles"),
    FILE("files"),
    ARCHIVE("archives");

    private final String prefix;

    Kind(String prefix) {
      this.prefix = prefix;
    }

    public static Optional<Kind> of(String prefix) {
      return Arrays.stream(values()).filter(kind -> kind.prefix.equals(prefix)).findAny();
    }
  }

  /** The name of the folder that holds it, on the driver and on executors. */
  public String id() {
    return ".upload-" + UploadList.hash(String.join("\0", kind.name(), name, place, sha256));
  }

  /** Whether Python looks for modules inside it. */
  public boolean isOnPath() {
    return kind == Kind.CODE && name.matches("(?s).*\\.(zip|egg|jar|whl)");
  }
}
