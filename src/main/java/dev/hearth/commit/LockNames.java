package dev.hearth.commit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.apache.hadoop.fs.Path;

/**
 * Names what can be locked: a folder, a database or a table's name. The names form a tree, so a
 * lock on a folder or a database covers all that is in it.
 */
public final class LockNames {
  private LockNames() {}

  /** A local folder has one name, through whichever symbolic links it is reached. */
  public static String of(Path folder) {
    try {
      return DurableFiles.isLocal(folder)
          ? "file:" + new File(folder.toUri().getPath()).getCanonicalPath()
          : folder.toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String ofDatabase(String database) {
    return "catalog:/" + database.toLowerCase(Locale.ROOT);
  }

  public static String ofTable(String database, String table) {
    return ofDatabase(database) + "/" + table.toLowerCase(Locale.ROOT);
  }

  /** Whether the inner place is the outer one, or lies in it. */
  public static boolean contains(String outer, String inner) {
    return inner.startsWith(outer)
        && (inner.length() == outer.length()
            || outer.endsWith("/")
            || inner.charAt(outer.length()) == '/');
  }

  public static boolean overlap(String one, String other) {
    return contains(one, other) || contains(other, one);
  }
}
