package dev.hearth.access;

import dev.hearth.access.guards.FileGuard;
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

  /** The path as an absolute file URI. Refuses it unless all that it can match lies in the home. */
  static String inside(String home, String text) {
    if (text.isEmpty()) {
      return text; // Spark has a better error for this.
    }
    URI uri = new Path(text).toUri();
    boolean local =
        Objects.requireNonNullElse(uri.getScheme(), "file").equals("file")
            && Objects.toString(uri.getAuthority(), "").isEmpty();
    String path = normalized((uri.getPath().startsWith("/") ? "" : home + "/") + uri.getPath());
    try {
      if (local && leadsInto(home, path)) {
        return "file:" + path;
      }
    } catch (IOException e) {
      throw new IllegalArgumentException(Forbidden.quote(text) + " is no valid path.", e);
    }
    throw Forbidden.raise(
        "use the path " + Forbidden.quote(UrlCredentials.hiddenIn(text)),
        "Name a table, or a path in your home, %s, where relative paths lead.".formatted(home));
  }

  /**
   * A glob's wildcards match only what a folder lists, and so never its parent. But braces can hold
   * slashes, and a backslash can hide a dot.
   */
  private static boolean leadsInto(String home, String path) throws IOException {
    List<String> readings = new ArrayList<>(List.of(path));
    for (String pattern : GlobExpander.expand(path)) {
      readings.add(normalized(pattern.replaceAll("\\\\(.)", "$1")));
    }
    for (String reading : readings) {
      if (!FileGuard.contains(home, new File(reading).getCanonicalPath())) {
        return false;
      }
    }
    return true;
  }

  /** Hadoop removes ".." by the text alone, before it follows any link. */
  private static String normalized(String path) {
    return new Path("file", null, path).toUri().getPath();
  }
}
