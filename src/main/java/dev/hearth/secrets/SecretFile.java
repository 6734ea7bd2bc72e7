package dev.hearth.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSortedMap;
import dev.hearth.common.StartFailure;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.ServerConfig;
import dev.hearth.store.DamagedRecord;
import dev.hearth.store.Database;
import dev.hearth.store.StoreKey;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The SQLite file {@code secrets/secrets.db}. Each value is encrypted on its own, so a wrong or
 * missing key fails only the use of a secret, and destroys nothing.
 */
@Singleton
final class SecretFile {
  private static final Logger LOG = LoggerFactory.getLogger(SecretFile.class);
  private static final String PLACE = "secret";
  private static final Database.Format FORMAT =
      new Database.Format(
          1,
          List.of(
              """
              CREATE TABLE secrets (
                name TEXT PRIMARY KEY, update_millis INTEGER NOT NULL, sealed BLOB NOT NULL)"""),
          "drop every secret");

  private final Path ownKey;
  private final Optional<Path> operatorsKey;
  private final Database database;
  private @Nullable StoreKey key;

  SecretFile(
      ServerConfig server,
      @ConfigProperty(name = "hearth.sessions.key-file") Optional<String> keyFile) {
    Path folder = server.dataDir().toAbsolutePath().resolve("secrets");
    ownKey = folder.resolve("key");
    operatorsKey = keyFile.map(Path::of);
    try {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      database = new Database(folder.resolve("secrets.db"), FORMAT);
    } catch (IOException e) {
      throw new StartFailure(
          "The secrets in %s cannot be used (%s). Make that folder writable, restore it, or delete it to %s."
              .formatted(folder, e.getMessage(), FORMAT.effectOfDeleting()),
          e);
    }
  }

  /** When each secret was last written, in the order of their names. */
  SortedMap<String, Instant> updateTimes() throws IOException {
    return ImmutableSortedMap.copyOf(
        database.query(
            "SELECT name, update_millis FROM secrets",
            row -> Map.entry(row.getString(1), Instant.ofEpochMilli(row.getLong(2)))));
  }

  boolean has(String name) throws IOException {
    return sealed(name).isPresent();
  }

  /** Empty if there is no such secret. */
  Optional<String> read(String name) throws IOException {
    Optional<byte[]> sealed = sealed(name);
    return sealed.isEmpty() ? Optional.empty() : Optional.of(open(key(), name, sealed.get()));
  }

  void write(String name, String value) throws IOException {
    if (operatorsKey.isEmpty() && !Files.exists(ownKey)) {
      createKey();
    }
    database.run(
        "REPLACE INTO secrets VALUES (?, ?, ?)",
        name,
        System.currentTimeMillis(),
        key().encrypt(value, PLACE, name));
  }

  void delete(String name) throws IOException {
    database.run("DELETE FROM secrets WHERE name = ?", name);
  }

  @PreDestroy
  void close() throws IOException {
    database.close();
  }

  private Optional<byte[]> sealed(String name) throws IOException {
    return database
        .query("SELECT sealed FROM secrets WHERE name = ?", row -> row.getBytes(1), name)
        .stream()
        .findAny();
  }

  private static String open(StoreKey key, String name, byte[] sealed) throws IOException {
    try (InputStream in = key.decrypt(new ByteArrayInputStream(sealed), PLACE, name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private synchronized void createKey() throws IOException {
    if (!updateTimes().isEmpty()) {
      LOG.warn(
          "{} is missing, so a new key is made. The secrets stored so far need the old one.",
          ownKey);
    }
    StoreKey.create(ownKey);
    key = null;
  }

  private synchronized StoreKey key() throws IOException {
    if (key == null) {
      key = keyIn(operatorsKey.orElse(ownKey));
    }
    return key;
  }

  private static StoreKey keyIn(Path file) throws IOException {
    try {
      return StoreKey.read(file);
    } catch (StartFailure e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /**
   * An operator who names a key file later keeps the secrets that were stored before. By now the
   * session store has accepted that key, so it is not one that will be taken back.
   */
  void moveToOperatorsKey(@Observes @Priority(2) EngineStarted event) {
    if (operatorsKey.isEmpty() || !Files.exists(ownKey)) {
      return;
    }
    try {
      StoreKey old = keyIn(ownKey);
      database.transaction(
          () -> {
            for (String name : updateTimes().keySet()) {
              String value;
              try {
                value = open(old, name, sealed(name).orElseThrow());
              } catch (DamagedRecord underAnotherKey) {
                continue;
              }
              byte[] moved = key().encrypt(value, PLACE, name);
              database.run("UPDATE secrets SET sealed = ? WHERE name = ?", moved, name);
            }
          });
    } catch (IOException e) {
      LOG.warn("The secrets stay encrypted under {}: {}", ownKey, e.toString());
    }
  }
}
