package dev.hearth.durable.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.hearth.common.SessionId;
import dev.hearth.store.DamagedRecord;
import dev.hearth.store.Database;
import dev.hearth.store.StoreKey;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.commons.io.output.DeferredFileOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a record for each session: a header, and encrypted entries by kind and name. Callers must
 * not write one record from two threads at once.
 */
public final class SessionStore implements AutoCloseable {
  static final Database.Format FORMAT =
      new Database.Format(
          1,
          List.of(
              "CREATE TABLE key_check (sealed BLOB NOT NULL)",
              """
          CREATE TABLE sessions (
            server_id TEXT PRIMARY KEY, user_id TEXT NOT NULL, session_id TEXT NOT NULL,
            started INTEGER NOT NULL, accessed INTEGER NOT NULL, sealed_count BLOB,
            UNIQUE (user_id, session_id))""",
              """
          CREATE TABLE entries (
            position INTEGER PRIMARY KEY,
            server_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
            kind TEXT NOT NULL, name TEXT NOT NULL, file TEXT, sealed BLOB,
            UNIQUE (server_id, kind, name))"""),
          "end the stored sessions");

  private static final int LARGEST_ROW = 256 << 10;
  private static final String ONE_ENTRY = " WHERE server_id = ? AND kind = ? AND name = ?";

  /** Names an entry of a record. */
  public record Place(String kind, String name) {}

  /** An encrypted value, either in a file or inline in its row. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Sealed(@Nullable String file, byte @Nullable [] bytes) {}

  private record Pending(Change change, @Nullable Sealed value) {}

  private final Database database;
  private final StoreKey key;
  private final LargeValues files;

  SessionStore(Database database, StoreKey key, LargeValues files) {
    this.database = database;
    this.key = key;
    this.files = files;
  }

  /**
   * Lists the sessions at startup without reading their entries, and deletes the files of ended
   * sessions that a crash left behind.
   */
  public List<Header> headers() throws IOException {
    List<Header> headers =
        database.query(
            "SELECT user_id, session_id, server_id, started, accessed FROM sessions",
            row ->
                new Header(
                    new SessionId(text(row, 1), text(row, 2)),
                    text(row, 3),
                    Instant.ofEpochMilli(row.getLong(4)),
                    Instant.ofEpochMilli(row.getLong(5))));
    files.keepSessions(headers.stream().map(Header::serverId).toList());
    return headers;
  }

  /** Makes the record if it is new, and applies all of the changes or none. */
  public void write(Header header, List<Change> changes) throws IOException {
    write(header, changes, List.of());
  }

  /** Also removes other records in the same step. {@link #remove} then deletes their files. */
  public void write(Header header, List<Change> changes, List<SessionId> replaced)
      throws IOException {
    List<Path> drafts = new ArrayList<>();
    try {
      List<Pending> pending = new ArrayList<>();
      for (Change change : changes) {
        pending.add(new Pending(change, seal(header, change, drafts)));
      }
      database.transaction(
          () -> {
            apply(header, pending);
            for (SessionId id : replaced) {
              database.run(
                  "DELETE FROM sessions WHERE user_id = ? AND session_id = ?",
                  id.userId(),
                  id.sessionId());
            }
          });
    } catch (Throwable e) {
      drafts.forEach(draft -> FileUtils.deleteQuietly(draft.toFile()));
      throw e;
    }
    if (files.existFor(header.serverId())) {
      String sql = "SELECT file FROM entries WHERE server_id = ? AND file IS NOT NULL";
      files.keepFiles(
          header.serverId(),
          new HashSet<>(database.query(sql, row -> text(row, 1), header.serverId())));
    }
  }

  /** Stores the sessions' last-access times. */
  public void touch(Collection<Header> headers) throws IOException {
    database.transaction(
        () -> {
          for (Header header : headers) {
            database.run(
                "UPDATE sessions SET accessed = max(accessed, ?) WHERE server_id = ?",
                header.accessed().toEpochMilli(),
                header.serverId());
          }
        });
  }

  /** A record's entries, with the latest write last. Fails if one has gone missing. */
  public List<Place> list(Header header) throws IOException {
    List<Place> places = new ArrayList<>();
    List<byte[]> count = new ArrayList<>();
    database.transaction(
        () -> {
          places.addAll(
              database.query(
                  "SELECT kind, name FROM entries WHERE server_id = ? ORDER BY position",
                  row -> new Place(text(row, 1), text(row, 2)),
                  header.serverId()));
          count.addAll(
              database.query(
                  "SELECT sealed_count FROM sessions WHERE server_id = ? AND sealed_count NOT NULL",
                  row -> row.getBytes(1),
                  header.serverId()));
        });
    byte[] sealed = count.isEmpty() ? new byte[0] : count.get(0);
    try (InputStream in = key.decrypt(new ByteArrayInputStream(sealed), placeOf(header))) {
      if (!new String(in.readAllBytes(), UTF_8).equals(String.valueOf(places.size()))) {
        throw new DamagedRecord("the number of entries is wrong", null);
      }
    }
    return places;
  }

  public InputStream open(Header header, Place place) throws IOException {
    List<Sealed> found =
        database.query(
            "SELECT file, sealed FROM entries" + ONE_ENTRY,
            row -> new Sealed(row.getString(1), row.getBytes(2)),
            header.serverId(),
            place.kind(),
            place.name());
    if (found.isEmpty()) {
      throw new DamagedRecord("an entry is missing", null);
    }
    Sealed value = found.get(0);
    InputStream in =
        value.file() == null
            ? new ByteArrayInputStream(requireNonNullElse(value.bytes(), new byte[0]))
            : files.open(header.serverId(), value.file());
    return key.decrypt(in, header.serverId(), place.kind(), place.name());
  }

  public void remove(Header header) throws IOException {
    database.run("DELETE FROM sessions WHERE server_id = ?", header.serverId());
    files.remove(header.serverId());
  }

  @Override
  public void close() throws IOException {
    database.close();
  }

  private @Nullable Sealed seal(Header header, Change change, List<Path> drafts)
      throws IOException {
    Change.Content content = change.content();
    if (content == null) {
      return null;
    }
    Path file = files.newFile(header.serverId());
    drafts.add(file);
    DeferredFileOutputStream sink =
        DeferredFileOutputStream.builder().setThreshold(LARGEST_ROW).setOutputFile(file).get();
    try (sink;
        OutputStream out = key.encrypt(sink, header.serverId(), change.kind(), change.name())) {
      content.writeTo(CloseShieldOutputStream.wrap(out));
    }
    if (sink.isInMemory()) {
      return new Sealed(null, sink.getData());
    }
    files.settle(file);
    return new Sealed(file.getFileName().toString(), null);
  }

  private void apply(Header header, List<Pending> pending) throws IOException {
    String serverId = header.serverId();
    String user = header.id().userId();
    String session = header.id().sessionId();
    // A client can reuse a session id while the previous session is still closing.
    database.run(
        "DELETE FROM sessions WHERE user_id = ? AND session_id = ? AND server_id <> ?",
        user,
        session,
        serverId);
    database.run(
        "INSERT OR IGNORE INTO sessions VALUES (?, ?, ?, ?, 0, NULL)",
        serverId,
        user,
        session,
        header.started().toEpochMilli());
    for (Pending one : pending) {
      String kind = one.change().kind();
      String name = one.change().name();
      Sealed value = one.value();
      database.run("DELETE FROM entries" + ONE_ENTRY, serverId, kind, name);
      if (value != null) {
        database.run(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)",
            serverId,
            kind,
            name,
            value.file(),
            value.bytes());
      }
    }
    String count = "SELECT count(*) FROM entries WHERE server_id = ?";
    database.run(
        "UPDATE sessions SET accessed = ?, sealed_count = ? WHERE server_id = ?",
        header.accessed().toEpochMilli(),
        key.encrypt(database.query(count, row -> text(row, 1), serverId).get(0), placeOf(header)),
        serverId);
  }

  private static String[] placeOf(Header header) {
    return new String[] {
      "header", header.serverId(), header.id().userId(), header.id().sessionId()
    };
  }

  private static String text(ResultSet row, int column) throws SQLException {
    return requireNonNullElse(row.getString(column), "");
  }
}
