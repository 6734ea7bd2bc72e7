package dev.hearth.durable;

import com.google.common.base.Suppliers;
import dev.hearth.common.SessionId;
import dev.hearth.common.Threads;
import dev.hearth.durable.store.Header;
import dev.hearth.engine.EngineStopping;
import dev.hearth.session.Session;
import dev.hearth.session.SessionOpened;
import dev.hearth.session.SessionRefused;
import dev.hearth.session.VariablesCleared;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.connect.grpc.Status;

/**
 * Gives each live session its {@link Journal}. Stopping the server leaves their records in place.
 */
@Singleton
public final class Journals {
  private static final Logger LOG = LoggerFactory.getLogger(Journals.class);

  private final Storage storage;
  private final Supplier<List<Part<?>>> parts;
  private final Map<SessionId, Journal> live = new ConcurrentHashMap<>();

  /** For ended sessions whose records could not be removed yet. */
  private final Set<Journal> ending = ConcurrentHashMap.newKeySet();

  private volatile boolean stopping;

  /** The parts are looked up lazily, because some of them inject this bean. */
  Journals(Storage storage, @Any Instance<Part<?>> parts) {
    this.storage = storage;
    this.parts =
        Suppliers.memoize(
            () -> parts.stream().sorted(Comparator.comparing(part -> part.kind())).toList());
  }

  /** Clients retry this until the next server is up. */
  static SessionRefused stopping() {
    return new SessionRefused(
        Status.Code.UNAVAILABLE, "The server is shutting down. Try again shortly.");
  }

  /**
   * Stores a change right away instead of at the end of a request, or rolls it back and throws. The
   * caller must keep the order of locks that {@link Journal} describes.
   */
  public void save(Session session) {
    find(session.id()).ifPresent(journal -> journal.save(journal.refusals()));
  }

  /** Stores a change that no client waits for, on another thread, and so under any lock. */
  public void saveSoon(Session session) {
    find(session.id()).ifPresent(journal -> Threads.start("hearth-save", journal::saveIfPossible));
  }

  Optional<Journal> find(SessionId id) {
    return Optional.ofNullable(live.get(id));
  }

  List<Part<?>> parts() {
    return parts.get();
  }

  boolean isStopping() {
    return stopping;
  }

  /**
   * Runs last, when every feature has set the session up. On a full disk the session still opens,
   * and can read.
   */
  void open(@Observes @Priority(9000) SessionOpened event) {
    Session session = event.session();
    if (storage.isOn() && !session.id().isInternal() && !session.isRestored()) {
      Journal journal = new Journal(storage.store(), session, parts());
      keep(session, journal);
      journal.saveEmpty();
    }
  }

  void adopt(Session session, StoredRecord record) {
    Journal journal = new Journal(storage.store(), session, parts());
    journal.adopt(record);
    keep(session, journal);
  }

  void cleared(@Observes @Priority(0) VariablesCleared event) {
    find(event.session()).ifPresent(journal -> journal.save(journal.refusals()));
  }

  /** Runs before the sessions are closed. */
  void freeze(@Observes @Priority(50) EngineStopping event) {
    stopping = true;
    live.values().forEach(Journal::freeze);
    try {
      tend(Instant.EPOCH);
    } catch (IOException e) {
      LOG.warn("Could not store when the sessions were last used: {}", e.toString());
    }
  }

  /** Stores the last-access times of the sessions used since then, and retries failed removals. */
  void tend(Instant since) throws IOException {
    for (Journal journal : List.copyOf(ending)) {
      journal.end();
      ending.remove(journal);
    }
    List<Header> used =
        live.values().stream()
            .map(Journal::header)
            .filter(header -> !header.accessed().isBefore(since))
            .toList();
    if (!used.isEmpty()) {
      storage.store().touch(used);
    }
  }

  private void keep(Session session, Journal journal) {
    live.put(session.id(), journal);
    if (stopping) {
      journal.freeze();
    }
    session.own(
        "its stored record",
        () -> {
          live.remove(session.id(), journal);
          ending.add(journal);
          journal.end();
          ending.remove(journal);
        });
  }
}
