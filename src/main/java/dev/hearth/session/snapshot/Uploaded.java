package dev.hearth.session.snapshot;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Optional;

/**
 * One content of a module, file or archive that a session has uploaded. It never changes.
 *
 * @param name the file's own
 * @param place where functions find it in their folder: its name, or what follows an archive's #
 * @param sha256 of its bytes
 * @param listedAs what SQL's LIST commands show for it
 */
public record Uploaded(
    Kind kind, String name, String place, String sha256, long bytes, String listedAs)
    implements Serializable {
  /** Each with the word that an artifact's name starts with. */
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

  /** Names the folder that holds it, in every JVM. */
  public String id() {
    return ".upload-" + UploadList.hash(String.join("\0", kind.name(), name, place, sha256));
  }

  /** Whether Python looks for modules inside it. */
  public boolean isOnPath() {
    return kind == Kind.CODE && name.matches("(?s).*\\.(zip|egg|jar|whl)");
  }
}
