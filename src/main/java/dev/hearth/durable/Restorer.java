package dev.hearth.durable;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.hearth.access.Access;
import dev.hearth.common.Threads;
import dev.hearth.durable.store.Header;
import dev.hearth.session.Session;
import dev.hearth.session.SessionRefused;
import dev.hearth.session.Sessions;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.store.DamagedRecord;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Restores a session from its record. On failure the record is unchanged and no session is left.
 */
@Singleton
final class Restorer {
  private static final Logger LOG = LoggerFactory.getLogger(Restorer.class);

  private final Storage storage;
  private final Sessions sessions;
  private final Journals journals;
  private final Access access;

  Restorer(Storage storage, Sessions sessions, Journals journals, Access access) {
    this.access = access;
    this.storage = storage;
    this.sessions = sessions;
    this.journals = journals;
  }

  /**
   * Uses a new thread, so that the thread-locals and interrupts of the triggering call do not
   * affect it.
   */
  void restore(Header header) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    FutureTask<Header> work =
        new FutureTask<>(
            () -> {
              Thread.currentThread().setContextClassLoader(loader);
              StoredRecord record = StoredRecord.read(storage.store(), header);
              record.check();
              sessions.reopen(
                  header.id(), serverIdFor(header), header.started(), made -> fill(made, record));
              return header;
            });
    Threads.start("hearth-restore", access.asThisCaller(work));
    try {
      Uninterruptibles.getUninterruptibly(work);
    } catch (ExecutionException e) {
      throw SparkErrors.rethrow(explain(header, requireNonNull(e.getCause())));
    }
  }

  /**
   * A kept stream's session opens once for each run. Executors file its uploads under this id, and
   * may still be removing those of the run before.
   */
  private static String serverIdFor(Header header) {
    return header.id().isOfKeptStream() ? UUID.randomUUID().toString() : header.serverId();
  }

  private void fill(Session session, StoredRecord record) {
    for (Part<?> part : journals.parts()) {
      List<StoredEntry> entries = record.entries(part.kind().storedName());
      if (!entries.isEmpty()) {
        session
            .holder()
            .withSession(
                spark -> {
                  try {
                    part.restore(session, entries);
                  } catch (IOException e) {
                    throw SparkErrors.rethrow(e);
                  }
                  return spark;
                });
      }
    }
    journals.adopt(session, record);
  }

  private static Throwable explain(Header header, Throwable failure) {
    if (failure instanceof SessionRefused) {
      return failure;
    }
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof DamagedRecord) {
        LOG.warn("The record of {} is damaged: {}", header.id(), cause.getMessage());
        return RestartErrors.damaged();
      }
    }
    LOG.warn("Could not restore {}", header.id(), failure);
    return RestartErrors.notRestored(failure.toString());
  }
}
