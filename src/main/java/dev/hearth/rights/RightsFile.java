package dev.hearth.rights;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.hearth.common.ErrorCondition;
import dev.hearth.common.StartFailure;
import dev.hearth.engine.ServerConfig;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.store.Database;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The SQLite file {@code rights/rights.db}. Its readers keep all of it in memory. */
@Singleton
final class RightsFile {
  private static final JsonMapper JSON = new JsonMapper();

  private static final Database.Format FORMAT =
      new Database.Format(
          1,
          List.of(
              """
              CREATE TABLE holdings (
                kind TEXT NOT NULL, catalog TEXT NOT NULL, db TEXT NOT NULL, name TEXT NOT NULL,
                holding TEXT NOT NULL, PRIMARY KEY (kind, catalog, db, name))""",
              "CREATE TABLE group_members (name TEXT PRIMARY KEY, names TEXT NOT NULL)",
              "CREATE TABLE token_groups (name TEXT PRIMARY KEY, names TEXT NOT NULL)",
              """
              INSERT INTO holdings VALUES ('DATABASE', 'spark_catalog', 'default', '',
                '{"owner": {"name": "", "group": true},
                  "grants": [{"to": {"name": "users", "group": true}, "privilege": "CREATE"}]}')"""),
          "leave every table to the admins");

  /** The tables that hold a set of names for each name. */
  enum Names {
    GROUP_MEMBERS,
    TOKEN_GROUPS
  }

  private final Path path;
  private final Event<RightsChanged> changes;
  private final AtomicLong version = new AtomicLong();
  private final Database database;

  RightsFile(ServerConfig server, Event<RightsChanged> changes) {
    this.changes = changes;
    path = server.dataDir().toAbsolutePath().resolve("rights/rights.db");
    try {
      Files.createDirectories(
          path.getParent(),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      database = new Database(path, FORMAT);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  Map<Securable, Holding> holdings() {
    Map<Securable, Holding> all = new HashMap<>();
    try {
      for (Map.Entry<Securable, String> row :
          database.query(
              "SELECT kind, catalog, db, name, holding FROM holdings",
              row ->
                  Map.entry(
                      new Securable(
                          Securable.Kind.valueOf(row.getString(1)),
                          row.getString(2),
                          row.getString(3),
                          row.getString(4)),
                      row.getString(5)))) {
        all.put(row.getKey(), JSON.readValue(row.getValue(), Holding.class));
      }
    } catch (IOException | IllegalArgumentException e) {
      throw unusable(e);
    }
    return all;
  }

  Map<String, Set<String>> names(Names table) {
    Map<String, Set<String>> all = new HashMap<>();
    try {
      for (Map.Entry<String, String> row :
          database.query(
              "SELECT name, names FROM " + table,
              row -> Map.entry(row.getString(1), row.getString(2)))) {
        all.put(row.getKey(), JSON.readValue(row.getValue(), new TypeReference<Set<String>>() {}));
      }
    } catch (IOException e) {
      throw unusable(e);
    }
    return all;
  }

  /** Null removes it. */
  void put(Securable key, @Nullable Holding holding) throws IOException {
    String kind = key.kind().name();
    if (holding == null) {
      database.run(
          "DELETE FROM holdings WHERE kind = ? AND catalog = ? AND db = ? AND name = ?",
          kind,
          key.catalog(),
          key.database(),
          key.name());
    } else {
      database.run(
          "REPLACE INTO holdings VALUES (?, ?, ?, ?, ?)",
          kind,
          key.catalog(),
          key.database(),
          key.name(),
          JSON.writeValueAsString(holding));
    }
  }

  /** Null removes it. */
  void put(Names table, String name, @Nullable Set<String> names) throws IOException {
    if (names == null) {
      database.run("DELETE FROM " + table + " WHERE name = ?", name);
    } else {
      database.run(
          "REPLACE INTO " + table + " VALUES (?, ?)", name, JSON.writeValueAsString(names));
    }
  }

  /** For what is worth no wait for the disk. Only a power failure can undo it. */
  void putWithoutSync(Securable key, Holding holding) throws IOException {
    synchronized (database) {
      database.run("PRAGMA synchronous = NORMAL");
      try {
        put(key, holding);
      } finally {
        database.run("PRAGMA synchronous = FULL");
      }
    }
  }

  /** Stores all of the steps or none, or throws the error for the client. */
  void store(Database.Steps steps) {
    try {
      database.transaction(steps);
    } catch (IOException e) {
      throw SparkErrors.rethrow(
          SparkErrors.of(
              ErrorCondition.RIGHTS_NOT_STORED,
              "The change was refused, because the server could not store owners and grants: %s."
                  .formatted(e.getMessage())));
    }
  }

  /** Call it once the memory has the change too. */
  void announce() {
    version.incrementAndGet();
    changes.fire(new RightsChanged());
  }

  long version() {
    return version.get();
  }

  @PreDestroy
  void close() throws IOException {
    database.close();
  }

  private StartFailure unusable(Exception cause) {
    return new StartFailure(
        "The owners and grants in %s cannot be used (%s). Make the file writable, restore it, or delete its folder to %s."
            .formatted(path, cause.getMessage(), FORMAT.effectOfDeleting()),
        cause);
  }
}
