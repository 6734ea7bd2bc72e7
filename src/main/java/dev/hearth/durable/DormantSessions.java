package dev.hearth.durable;

import com.google.common.cache.CacheBuilder;
import dev.hearth.common.Repeater;
import dev.hearth.common.SessionId;
import dev.hearth.common.StartFailure;
import dev.hearth.durable.store.Change;
import dev.hearth.durable.store.Header;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.EngineStopping;
import dev.hearth.session.IdleLimit;
import dev.hearth.session.SessionState;
import dev.hearth.session.StoredSessions;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.store.DamagedRecord;
import dev.hearth.variables.Variables;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that were stored before the restart and have not been used since. Restores each on
 * first use, and expires the idle ones.
 */
@Singleton
public final class DormantSessions implements StoredSessions {
  /** One such session. Code that restores, changes or removes its record holds this monitor. */
  private static final class DormantSession {
    final Header header;

    DormantSession(Header header) {
      this.header = header;
    }
  }

  private final Storage storage;
  private final Journals journals;
  private final Restorer restorer;
  private final ConfsPart confs;
  private final Map<SessionId, DormantSession> dormant = new ConcurrentHashMap<>();

  /**
   * Sessions that ended without being restored. Spark does not know them as closed, and would give
   * their clients a new, empty session.
   */
  private final Set<SessionId> closed =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder().maximumSize(10_000).<SessionId, Boolean>build().asMap());

  private volatile IdleLimit idle = new IdleLimit(-1);
  private @Nullable Repeater chores;
  private Instant tended = Instant.now();

  DormantSessions(Storage storage, Journals journals, Restorer restorer, ConfsPart confs) {
    this.storage = storage;
    this.journals = journals;
    this.restorer = restorer;
    this.confs = confs;
  }

  /** Runs before the server accepts calls. */
  void load(@Observes @Priority(1) EngineStarted event) {
    if (!storage.isOn()) {
      return;
    }
    idle = IdleLimit.of(SparkEnv.get().conf());
    try {
      storage
          .store()
          .headers()
          .forEach(header -> dormant.put(header.id(), new DormantSession(header)));
    } catch (IOException e) {
      throw new StartFailure(
          "The stored sessions cannot be listed (%s). Restore the data folder's sessions, or delete that folder to end them."
              .formatted(e.getMessage()),
          e);
    }
    chores = new Repeater("hearth-stored-sessions", idle.pause(), this::tend);
  }

  void stop(@Observes @Priority(40) EngineStopping event) {
    if (chores != null) {
      chores.close();
    }
  }

  @Override
  public Set<SessionId> ids() {
    return Collections.unmodifiableSet(dormant.keySet());
  }

  @Override
  public Optional<SessionState> read(SessionId id) {
    return Optional.ofNullable(dormant.get(id))
        .map(stored -> stored.header)
        .map(
            header ->
                new SessionState(id, header.started(), header.accessed(), shown(header), true));
  }

  /** A session's entries of one kind, or none if it is not one of these. */
  public List<StoredEntry> entries(SessionId id, PartKind kind) throws IOException {
    return entries(id, kind.storedName());
  }

  List<StoredEntry> entries(SessionId id, String kind) throws IOException {
    DormantSession stored = dormant.get(id);
    return stored == null
        ? List.of()
        : StoredRecord.read(storage.store(), stored.header).entries(kind);
  }

  @Override
  public Optional<Set<String>> clear(SessionId id, Predicate<String> chosen) {
    return with(
        id,
        header -> {
          Variables held = environment(header);
          Set<String> names =
              held.variables().keySet().stream()
                  .filter(chosen)
                  .collect(Collectors.toUnmodifiableSet());
          // Store "unset" rather than removing the entry, or the server's own variable of that name
          // would come back.
          List<Change> unset =
              names.stream()
                  .flatMap(name -> held.keysOf(name).stream())
                  .map(key -> new Change(PartKind.CONF.storedName(), key, out -> {}))
                  .toList();
          storage.store().write(header, unset);
          return names;
        });
  }

  @Override
  public boolean remove(SessionId id, boolean forGood) {
    if (journals.isStopping()) {
      throw Journals.stopping();
    }
    boolean wasDormant = with(id, header -> drop(header, forGood)).isPresent();
    Optional<Journal> journal = journals.find(id);
    try {
      if (journal.isPresent()) {
        journal.get().end();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return wasDormant;
  }

  @Override
  public void restore(SessionId id) {
    // A late call from the worker of a run that has ended must not open a kept stream's session.
    if (!id.isOfKeptStream()) {
      wake(id);
    }
  }

  /** Adds a record that was written, or whose session was closed, since the start. */
  void add(Header header) {
    dormant.put(header.id(), new DormantSession(header));
  }

  void wake(SessionId id) {
    with(
        id,
        header -> {
          if (hasExpired(header)) {
            return drop(header, true);
          }
          restorer.restore(header);
          dormant.remove(id);
          return header;
        });
    if (closed.contains(id)) {
      throw SparkErrors.rethrow(RestartErrors.closed());
    }
  }

  private void tend() throws IOException {
    for (DormantSession stored : dormant.values()) {
      if (hasExpired(stored.header)) {
        with(stored.header.id(), header -> drop(header, true));
      }
    }
    Instant now = Instant.now();
    if (now.isAfter(tended.plus(idle.precision()))) {
      journals.tend(tended);
      tended = now;
    }
  }

  private boolean hasExpired(Header header) {
    return !header.id().isOfKeptStream() && idle.hasPassed(header.accessed());
  }

  private interface Step<T> {
    T on(Header header) throws IOException;
  }

  /**
   * Runs the step under the session's lock. Returns empty if the session is not one of these, or
   * was restored or removed while this waited.
   */
  private <T> Optional<T> with(SessionId id, Step<T> step) {
    DormantSession stored = dormant.get(id);
    if (stored == null) {
      return Optional.empty();
    }
    synchronized (stored) {
      try {
        return dormant.containsKey(id) ? Optional.of(step.on(stored.header)) : Optional.empty();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private Header drop(Header header, boolean forGood) throws IOException {
    storage.store().remove(header);
    if (forGood) {
      closed.add(header.id());
    }
    dormant.remove(header.id());
    return header;
  }

  private Variables environment(Header header) throws IOException {
    return confs.environment(
        StoredRecord.read(storage.store(), header).entries(PartKind.CONF.storedName()));
  }

  /**
   * The variables to list. A damaged record shows none rather than failing the listing, where the
   * operator needs to find it to close it.
   */
  private Variables shown(Header header) {
    try {
      return environment(header);
    } catch (DamagedRecord e) {
      return Variables.EMPTY;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
