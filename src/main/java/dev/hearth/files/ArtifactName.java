package dev.hearth.files;

import dev.hearth.session.snapshot.Uploaded;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An artifact's name as clients send it.
 *
 * @param path starts with its kind
 * @param folder what follows an archive's #
 */
record ArtifactName(Path path, @Nullable String folder) {
  /** As in Spark, a Windows client's separator counts too. */
  ArtifactName {
    path = Path.of(path.toString().replace('\\', '/')).normalize();
  }

  static ArtifactName parse(String name) {
    int mark = name.startsWith("archives/") ? name.indexOf('#') : -1;
    String folder = mark < 0 || mark == name.length() - 1 ? null : name.substring(mark + 1);
    return new ArtifactName(Path.of(mark < 0 ? name : name.substring(0, mark)), folder);
  }

  /** The kind of upload. Empty for jars, classes and local relations, which Spark stores itself. */
  Optional<Uploaded.Kind> kind() {
    return path.getNameCount() < 2
        ? Optional.empty()
        : Uploaded.Kind.of(path.getName(0).toString());
  }

  String fileName() {
    return path.getFileName().toString();
  }

  /** Where functions find it in their folder. Spark reads a leading slash as relative too. */
  String place() {
    return folder == null ? fileName() : Path.of(".", folder).normalize().toString();
  }

  @Override
  public String toString() {
    return folder == null ? path.toString() : path + "#" + folder;
  }
}
