package dev.hearth.durable.store;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.hearth.common.StartFailure;
import dev.hearth.store.DamagedRecord;
import dev.hearth.store.Database;
import dev.hearth.store.StoreKey;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The store's folder, locked by one server at a time. Any failure here stops the server's start.
 */
public final class StoreFolder implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StoreFolder.class);
  private static final String KEY_CHECK = "key check";

  private final Path path;
  private final FileChannel lock;

  public StoreFolder(Path folder) {
    path = folder.toAbsolutePath();
    try {
      if (!Files.isDirectory(path)) {
        Files.createDirectories(path.getParent());
        Files.createDirectory(
            path,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      }
      lock = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
      if (lock.tryLock() == null) {
        lock.close();
        throw StartFailure.inUse(path);
      }
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** Opens the store. Unless the operator names a key file, the key is generated in this folder. */
  public SessionStore open(Optional<Path> keyFile) {
    try {
      Database database = openDatabase();
      try {
        StoreKey key = unlock(database, keyFile);
        return new SessionStore(
            database, key, new LargeValues(Files.createDirectories(path.resolve("values"))));
      } catch (IOException | StartFailure e) {
        database.close();
        throw e;
      }
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** Removes every record, and leaves the key. */
  public void empty() {
    try {
      for (String name : List.of("sessions.db-wal", "sessions.db")) {
        Files.deleteIfExists(path.resolve(name));
      }
      FileUtils.deleteDirectory(path.resolve("values").toFile());
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  /** SQLite takes an emptied or shortened file for a sound one, so this says what was lost. */
  private Database openDatabase() throws IOException {
    Path file = path.resolve("sessions.db");
    Path log = path.resolve("sessions.db-wal");
    if (WriteAheadLog.isCutShort(log)) {
      LOG.warn(
          "{} is cut short. A crash or a full disk does that without harm. Otherwise the sessions'"
              + " latest changes are lost, and removed variables may be back: stop the server and"
              + " delete {} to end the sessions.",
          log,
          path);
    }
    boolean usedBefore = Files.exists(file) || Files.exists(path.resolve("values"));
    Database database = new Database(file, SessionStore.FORMAT);
    if (usedBefore && database.isNew()) {
      LOG.warn("{} was empty or missing, so any sessions that it held are lost.", file);
    }
    return database;
  }

  private StoreKey unlock(Database database, Optional<Path> keyFile) throws IOException {
    boolean empty = database.query("SELECT 1 FROM sessions LIMIT 1", row -> 1).isEmpty();
    Path file = keyFile.orElse(path.resolve("key")).toAbsolutePath();
    if (empty && keyFile.isEmpty() && !Files.exists(file)) {
      StoreKey.create(file);
    }
    String remedy =
        empty
            ? "Fill it from `openssl rand -base64 32`."
            : "Name the file with their key in hearth.sessions.key-file, or delete %s to end them."
                .formatted(path);
    StoreKey key;
    try {
      key = StoreKey.read(file);
    } catch (IOException e) {
      String cause = e instanceof NoSuchFileException ? "is missing" : "cannot be read (" + e + ")";
      throw new StartFailure("The stored sessions' key %s %s. %s".formatted(file, cause, remedy));
    }
    if (!fits(key, database)) {
      if (!empty) {
        throw new StartFailure(
            "The stored sessions were encrypted under another key than %s. %s"
                .formatted(file, remedy));
      }
      database.transaction(
          () -> {
            database.run("DELETE FROM key_check");
            database.run("INSERT INTO key_check VALUES (?)", key.encrypt(KEY_CHECK, KEY_CHECK));
          });
    }
    return key;
  }

  private static boolean fits(StoreKey key, Database database) throws IOException {
    List<byte[]> checks = database.query("SELECT sealed FROM key_check", row -> row.getBytes(1));
    if (checks.isEmpty()) {
      return false;
    }
    try (InputStream in = key.decrypt(new ByteArrayInputStream(checks.get(0)), KEY_CHECK)) {
      return in.readAllBytes().length > 0;
    } catch (DamagedRecord e) {
      return false;
    }
  }

  private StartFailure unusable(IOException e) {
    return new StartFailure(
        "The session store in %s cannot be used (%s). Make it writable, restore it, or delete it to end the stored sessions."
            .formatted(path, e),
        e);
  }
}
