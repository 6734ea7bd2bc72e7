package dev.hearth.store;

import dev.hearth.common.StartFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.sqlite.JDBC;
import org.sqlite.SQLiteErrorCode;

/** A SQLite file, through one connection. A transaction is on disk when it returns. */
public final class Database implements AutoCloseable {
  /** SQLite trims a longer log of recent changes to exactly this size. */
  public static final int TRIMMED_LOG_BYTES = 1 << 20;

  private static final List<String> SETTINGS =
      List.of(
          "journal_mode = WAL",
          "synchronous = FULL",
          "wal_autocheckpoint = 128",
          "journal_size_limit = " + TRIMMED_LOG_BYTES,
          "secure_delete = ON",
          "temp_store = MEMORY",
          "foreign_keys = ON");

  /**
   * What a file holds.
   *
   * @param schema the statements that set up a new file
   * @param effectOfDeleting completes "delete its folder to ..." in the line that stops a start
   */
  public record Format(int version, List<String> schema, String effectOfDeleting) {}

  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  public interface Steps {
    void run() throws IOException;
  }

  private final Connection connection;
  private final boolean isNew;

  public Database(Path file, Format format) throws IOException {
    SqliteLibrary.load();
    try {
      connection = JDBC.createConnection("jdbc:sqlite:" + file.toUri(), new Properties());
    } catch (SQLException e) {
      throw failure(e);
    }
    try {
      isNew = prepare(file, format) == 0;
    } catch (IOException | StartFailure e) {
      close();
      if (e.getCause() instanceof SQLException cause
          && cause.getErrorCode() == SQLiteErrorCode.SQLITE_BUSY.code) {
        throw StartFailure.inUse(file);
      }
      throw e;
    }
  }

  /** Whether the file was missing or held no tables when it was opened. */
  public boolean isNew() {
    return isNew;
  }

  /** Returns the format version that the file had. */
  private int prepare(Path file, Format format) throws IOException {
    // Keeps the WAL index in memory instead of a mapped file, which a full disk or a network volume
    // would break.
    run("PRAGMA locking_mode = EXCLUSIVE");
    int version = query("PRAGMA user_version", row -> row.getInt(1)).get(0);
    if (version > format.version()) {
      throw new StartFailure(
          "%s has format version %d, and this Hearth reads %d. Run the newer Hearth that wrote it, or delete its folder to %s."
              .formatted(file, version, format.version(), format.effectOfDeleting()));
    }
    if (version == 0) {
      run("PRAGMA auto_vacuum = FULL");
    }
    for (String setting : SETTINGS) {
      run("PRAGMA " + setting);
    }
    if (version == 0) {
      transaction(
          () -> {
            for (String statement : format.schema()) {
              run(statement);
            }
            run("PRAGMA user_version = " + format.version());
          });
    }
    return version;
  }

  public synchronized void transaction(Steps steps) throws IOException {
    run("BEGIN IMMEDIATE");
    try {
      steps.run();
      run("COMMIT");
    } catch (Throwable e) {
      try {
        run("ROLLBACK");
      } catch (IOException rolledBack) {
        e.addSuppressed(rolledBack); // On a full disk SQLite has already rolled back.
      }
      throw e;
    }
  }

  public synchronized void run(String sql, @Nullable Object... arguments) throws IOException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, arguments);
      statement.execute();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  public synchronized <T> List<T> query(
      String sql, RowReader<T> reader, @Nullable Object... arguments) throws IOException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, arguments);
      List<T> found = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          found.add(reader.read(rows));
        }
      }
      return found;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private static void bind(PreparedStatement statement, @Nullable Object[] arguments)
      throws SQLException {
    for (int index = 0; index < arguments.length; index++) {
      statement.setObject(index + 1, arguments[index]);
    }
  }

  private static IOException failure(SQLException e) {
    return e.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code
        ? new DamagedRecord("the database is damaged", e)
        : new IOException(e.getMessage(), e);
  }
}
