package dev.hearth.access;

import dev.hearth.access.guards.FileGuard;
import dev.hearth.rights.Privilege;
import dev.hearth.secrecy.UrlCredentials;
import dev.hearth.spark.Forbidden;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.GlobExpander;
import org.apache.hadoop.fs.Path;

/** Checks a path that a confined user has written, before anything is done with it. */
public final class HomePaths {
  private static final Pattern LEAVES = Pattern.compile("(?s)/.*|.*:/.*|(.*/)?\\.\\.(/.*)?");

  private HomePaths() {}

  /** Whether a name leads somewhere else if it is joined to the path of a folder. */
  public static boolean leavesItsFolder(String name) {
    return LEAVES.matcher(name).matches();
  }

  /**
   * The path as an absolute URI. Refuses it unless all that it can match lies in the home, or in
   * locations on which the user has the privilege.
   */
  static String inside(ConfinedUser user, Privilege privilege, String text) {
    if (text.isEmpty()) {
      return text; // Spark has a better error for this.
    }
    URI uri = new Path(text).toUri();
    String storage = storageOf(uri);
    boolean relative = storage.isEmpty() && !uri.getPath().startsWith("/");
    String path =
        normalized((relative ? user.home() + "/" : "/") + uri.getPath().replaceFirst("^/+", ""));
    try {
      if (leadsInto(user.folders(privilege), storage, path)) {
        return (storage.isEmpty() ? "file:" : storage) + path;
      }
    } catch (IOException e) {
      throw new IllegalArgumentException(Forbidden.quote(text) + " is no valid path.", e);
    }
    throw Forbidden.raise(
        "use the path " + Forbidden.quote(UrlCredentials.hiddenIn(text)),
        "Name a table, a path in your home, %s, where relative paths lead, or one that you have by GRANT %s ON LOCATION."
            .formatted(user.home(), privilege.label()));
  }

  /** Such as s3a://bucket. Empty for the local file system. */
  static String storageOf(URI uri) {
    String scheme = Objects.requireNonNullElse(uri.getScheme(), "file");
    String host = Objects.toString(uri.getAuthority(), "");
    return scheme.equals("file") && host.isEmpty() ? "" : scheme + "://" + host;
  }

  /**
   * A glob's wildcards match only what a folder lists, and so never its parent. But braces can hold
   * slashes, and a backslash can hide a dot.
   */
  private static boolean leadsInto(List<String> folders, String storage, String path)
      throws IOException {
    List<String> readings = new ArrayList<>(List.of(path));
    for (String pattern : GlobExpander.expand(path)) {
      readings.add(normalized(pattern.replaceAll("\\\\(.)", "$1")));
    }
    for (String reading : readings) {
      String place = storage.isEmpty() ? new File(reading).getCanonicalPath() : storage + reading;
      if (place.contains("/../")
          || folders.stream().noneMatch(folder -> FileGuard.contains(folder, place))) {
        return false;
      }
    }
    return true;
  }

  /** Hadoop removes ".." by the text alone, before it follows any link. */
  static String normalized(String path) {
    return new Path("file", null, path).toUri().getPath();
  }
}
