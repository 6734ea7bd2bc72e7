package dev.hearth.session.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.util.Utils;

/**
 * An immutable version of a session's uploaded modules, files and archives.
 *
 * @param owner the server-side session id, which names the session's folders
 * @param store the folder on the driver that holds the uploads' contents
 * @param storeUri the URI from which executors fetch that folder
 * @param uploads oldest first, with one for each {@link Uploaded#place}
 * @param others how many files Spark itself has put into the session's folder
 * @param version the name of this version's folder, on the driver and on executors
 */
public record UploadList(
    String owner, String store, String storeUri, List<Uploaded> uploads, int others, String version)
    implements Serializable {
  /** For work that belongs to no session. */
  public static final UploadList NONE = empty("", "", "");

  public UploadList {
    uploads = List.copyOf(uploads);
  }

  public static UploadList empty(String owner, String store, String storeUri) {
    return new UploadList(owner, store, storeUri, List.of(), 0, "");
  }

  /** Adds the upload as the latest, replacing any other with the same place. */
  public UploadList with(Uploaded upload) {
    List<Uploaded> changed = new ArrayList<>(uploads);
    changed.removeIf(earlier -> earlier.place().equals(upload.place()));
    changed.add(upload);
    return holding(changed, others);
  }

  public UploadList withAnotherOfSparks() {
    return holding(uploads, others + 1);
  }

  /** The same uploads as another list has, for a clone. */
  public UploadList copying(UploadList original) {
    return holding(original.uploads, original.others);
  }

  /** The file, as opposed to an archive's folder, that has this name. */
  public Optional<Uploaded> find(String name) {
    return uploads.stream()
        .filter(upload -> upload.kind() != Uploaded.Kind.ARCHIVE && upload.name().equals(name))
        .findAny();
  }

  public Path onDriver(Uploaded upload) {
    return Path.of(store, upload.id(), upload.name());
  }

  public String uri(Uploaded upload) {
    return storeUri + "/" + upload.id() + "/" + Utils.encodeFileNameToURIRawPath(upload.name());
  }

  @Override
  public String toString() {
    return "UploadList[" + uploads.size() + " uploads]";
  }

  static String hash(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 24);
  }

  /**
   * Derives the version from the contents, so that going back to earlier contents reuses that
   * version's cached plans.
   */
  private UploadList holding(List<Uploaded> all, int count) {
    String ids = all.stream().map(Uploaded::id).collect(Collectors.joining());
    String name = all.isEmpty() ? "" : ".version-" + hash(owner + ids + count);
    return new UploadList(owner, store, storeUri, all, count, name);
  }
}
