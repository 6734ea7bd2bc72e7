package dev.hearth.store;

import com.google.common.base.Suppliers;
import dev.hearth.common.StartFailure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.sqlite.SQLiteJDBCLoader;

/** Loads SQLite's native library, and deletes its unpacked file, which a crash would leave. */
final class SqliteLibrary {
  private static final String FOLDER = "org.sqlite.tmpdir";
  private static final Supplier<Boolean> ONCE = Suppliers.memoize(SqliteLibrary::unpackAndLoad);

  private SqliteLibrary() {}

  static void load() {
    var unused = ONCE.get();
  }

  private static boolean unpackAndLoad() {
    Path temporary = Path.of(System.getProperty(FOLDER, System.getProperty("java.io.tmpdir")));
    try {
      Path own = Files.createTempDirectory(Files.createDirectories(temporary), "sqlite-");
      try {
        System.setProperty(FOLDER, own.toString());
        return SQLiteJDBCLoader.initialize();
      } finally {
        FileUtils.deleteQuietly(own.toFile());
      }
    } catch (Exception e) {
      throw new StartFailure(
          ("SQLite cannot be loaded from the temporary folder %s (%s). Name one that is writable and"
                  + " not mounted noexec in HEARTH_JAVA_OPTS=-Djava.io.tmpdir=FOLDER.")
              .formatted(temporary, e.getClass().getSimpleName()),
          e);
    }
  }
}
