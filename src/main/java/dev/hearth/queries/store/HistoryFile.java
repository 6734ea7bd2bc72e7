package dev.hearth.queries.store;

import dev.hearth.common.StartFailure;
import dev.hearth.common.Stopwatch;
import dev.hearth.store.DamagedRecord;
import dev.hearth.store.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteErrorCode;

/**
 * Opens the history's file when it is first needed, and lends it to one thread at a time. No
 * trouble with it reaches a caller: a damaged file is replaced, and one that fails is tried again
 * later.
 */
final class HistoryFile {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryFile.class);
  private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(10);
  private static final Duration BETWEEN_OPENINGS = Duration.ofSeconds(10);

  interface Use<T> {
    T of(StoredQueries stored) throws IOException;
  }

  /** Fair, so that a page gets its turn between the steps of a long job. */
  private final Lock lock = new ReentrantLock(true);

  private final Path folder;
  private final Path file;
  private @Nullable StoredQueries stored;
  private @Nullable Stopwatch opened;
  private @Nullable Stopwatch warned;
  private boolean closed;

  HistoryFile(Path folder) {
    this.folder = folder.toAbsolutePath();
    this.file = this.folder.resolve("queries.db");
  }

  /** Empty if the file fails. */
  <T> Optional<T> use(Use<T> use) {
    lock.lock();
    try {
      if (stored == null && !closed && (opened == null || opened.hasRun(BETWEEN_OPENINGS))) {
        stored = open();
      }
      return stored == null ? Optional.empty() : Optional.of(use.of(stored));
    } catch (IOException | StartFailure e) {
      if (isDamage(e)) {
        discard();
      } else {
        warn(e);
      }
      return Optional.empty();
    } finally {
      lock.unlock();
    }
  }

  /** For good. */
  void close() {
    lock.lock();
    try {
      closed = true;
      release();
    } finally {
      lock.unlock();
    }
  }

  private StoredQueries open() throws IOException {
    opened = Stopwatch.start();
    Files.createDirectories(folder);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    return new StoredQueries(new Database(file, QueryRow.FORMAT));
  }

  private void discard() {
    LOG.warn("{} is damaged, so the history of queries begins anew.", file);
    release();
    try {
      Files.deleteIfExists(folder.resolve("queries.db-wal"));
      Files.deleteIfExists(file);
      stored = open();
    } catch (IOException e) {
      warn(e);
    }
  }

  private void release() {
    try {
      if (stored != null) {
        stored.close();
      }
    } catch (IOException e) {
      warn(e);
    }
    stored = null;
  }

  private void warn(Exception cause) {
    if (warned == null || warned.hasRun(BETWEEN_WARNINGS)) {
      warned = Stopwatch.start();
      LOG.warn("Queries go on, but the history in {} is not kept: {}", file, cause.toString());
    }
  }

  private static boolean isDamage(Exception failure) {
    return failure instanceof DamagedRecord
        || (failure.getCause() instanceof SQLException cause
            && cause.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code);
  }
}
