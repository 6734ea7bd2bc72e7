package dev.hearth.durable;

import com.google.common.util.concurrent.Striped;
import dev.hearth.common.SessionId;
import dev.hearth.durable.store.Change;
import dev.hearth.durable.store.Header;
import dev.hearth.durable.store.SessionStore.Place;
import dev.hearth.session.Session;
import dev.hearth.session.SessionDirectory;
import dev.hearth.session.Sessions;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import scala.Option;

/**
 * The sessions of kept streams. Each begins as a copy of a client's record, with entries of the
 * stream's own. It is open while the stream runs, and dormant in between.
 */
@Singleton
public final class KeptRecords {
  private static final String KIND = "kept-stream";

  /** These speak of the client's own requests. */
  private static final Set<String> NOT_COPIED =
      Set.of(CommandIds.KIND, PartKind.STREAMS.storedName(), PartKind.UNTOLD_LOSS.storedName());

  private final Storage storage;
  private final Journals journals;
  private final DormantSessions dormant;
  private final Sessions sessions;
  private final SessionDirectory directory;

  /** Keeps a removal from missing a record that is on its way from open to dormant. */
  private final Striped<Lock> locks = Striped.lazyWeakLock(1 << 30);

  KeptRecords(
      Storage storage,
      Journals journals,
      DormantSessions dormant,
      Sessions sessions,
      SessionDirectory directory) {
    this.storage = storage;
    this.journals = journals;
    this.dormant = dormant;
    this.sessions = sessions;
    this.directory = directory;
  }

  public boolean isOn() {
    return storage.isOn();
  }

  public List<SessionId> dormantIds() {
    return dormant.ids().stream().filter(SessionId::isOfKeptStream).toList();
  }

  /** Stores a dormant copy of the session under the new id, with one entry of the stream's. */
  public void copy(Session source, SessionId id, String name, Change.Content content) {
    Header copy = new Header(id, UUID.randomUUID().toString(), Instant.now(), Instant.now());
    journalOf(source.id())
        .withRecord(
            original -> {
              List<Change> changes = new ArrayList<>();
              for (Place place : storage.store().list(original)) {
                if (!NOT_COPIED.contains(place.kind())) {
                  changes.add(copyOf(original, place));
                }
              }
              changes.add(new Change(KIND, name, content));
              storage.store().write(copy, changes);
            });
    dormant.add(copy);
  }

  /** One of the stream's entries, while its session is dormant. */
  public Optional<StoredEntry> entry(SessionId id, String name) throws IOException {
    return dormant.entries(id, KIND).stream().filter(one -> one.name().equals(name)).findAny();
  }

  /** Adds an entry to an open session's record, and removes other records in the same write. */
  public void put(SessionId id, String name, Change.Content content, List<SessionId> replaced) {
    List<Change> change = List.of(new Change(KIND, name, content));
    journalOf(id).withRecord(header -> storage.store().write(header, change, replaced));
  }

  /** Restores the session, as confined as the calling thread's caller is. */
  public Session open(SessionId id) {
    dormant.wake(id);
    Session session =
        sessions.find(id).orElseThrow(() -> new IllegalStateException(id + " is not stored"));
    session.holder().setCustomInactiveTimeoutMs(Option.apply(-1L));
    return session;
  }

  /** Closes the session if it is open, and leaves its record dormant. */
  public void close(SessionId id) {
    locked(
        id,
        () ->
            journals
                .find(id)
                .filter(Journal::freeze)
                .ifPresent(journal -> dormant.add(journal.header())));
    directory.suspend(id);
  }

  /** Removes the record, or throws. An open session stays open. */
  public void remove(SessionId id) {
    locked(id, () -> dormant.remove(id, false));
  }

  private Change copyOf(Header original, Place place) {
    return new Change(
        place.kind(),
        place.name(),
        out -> {
          try (InputStream in = storage.store().open(original, place)) {
            in.transferTo(out);
          }
        });
  }

  private Journal journalOf(SessionId id) {
    return journals.find(id).orElseThrow(() -> new IllegalStateException(id + " has been closed"));
  }

  private void locked(SessionId id, Runnable step) {
    Lock lock = locks.get(id);
    lock.lock();
    try {
      step.run();
    } finally {
      lock.unlock();
    }
  }
}
