package dev.hearth.streams;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hearth.common.Polling;
import dev.hearth.common.SessionId;
import dev.hearth.connect.StreamStarted;
import dev.hearth.connect.Streams;
import dev.hearth.durable.KeptRecords;
import dev.hearth.engine.EngineDraining;
import dev.hearth.secrets.SecretChanged;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.session.StreamCancelled;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the kept streams, ends them, and passes the server's events on to them. */
@Singleton
public final class KeptStreams {
  private static final Duration STOP_WAIT = Duration.ofSeconds(10);

  /** A session's note that a kept stream which it started has ended, for awaitAnyTermination. */
  static final class Termination {
    volatile @Nullable KeptStream last;
  }

  private final KeptRecords records;
  private final Sessions sessions;
  private final Event<KeptStreamsChanged> changes;

  /** With those whose first start is under way. */
  private final Map<SessionId, KeptStream> all = new ConcurrentHashMap<>();

  /** So that a client can still read the progress of one that has ended. */
  private final Cache<SessionId, KeptStream> ended =
      CacheBuilder.newBuilder().maximumSize(100).expireAfterWrite(Duration.ofHours(1)).build();

  KeptStreams(KeptRecords records, Sessions sessions, Event<KeptStreamsChanged> changes) {
    this.records = records;
    this.sessions = sessions;
    this.changes = changes;
  }

  /** By user, and then by name. */
  public List<KeptStreamView> list() {
    return deployed()
        .map(KeptStream::view)
        .sorted(Comparator.comparing(KeptStreamView::userId).thenComparing(KeptStreamView::name))
        .toList();
  }

  public Optional<KeptStreamView> view(String user, String name) {
    return named(user, name).map(KeptStream::view);
  }

  /**
   * Ends a stream for good, and waits a little for its run to stop.
   *
   * @return whether there was one
   * @throws java.io.UncheckedIOException if its record cannot be removed. It then runs on
   */
  public boolean delete(String user, String name, String reason) {
    Optional<KeptStream> found = named(user, name);
    found.ifPresent(
        stream -> {
          end(stream, reason);
          Polling.until(Instant.now().plus(STOP_WAIT), stream::isOver);
        });
    return found.isPresent();
  }

  Stream<KeptStream> all() {
    return all.values().stream();
  }

  Stream<KeptStream> deployed() {
    return all().filter(KeptStream::isDeployed);
  }

  Optional<KeptStream> named(String user, String name) {
    return deployed().filter(stream -> stream.isNamed(user, name)).findAny();
  }

  /** Also finds one that has ended lately. */
  Optional<KeptStream> find(SessionId session) {
    return Optional.ofNullable(all.get(session))
        .or(() -> Optional.ofNullable(ended.getIfPresent(session)));
  }

  /** A stream and its replacement count as one. */
  long countOf(String user) {
    return all()
        .filter(stream -> stream.session().userId().equals(user))
        .map(stream -> stream.definition().name())
        .distinct()
        .count();
  }

  KeptStream add(KeptStream stream) {
    all.put(stream.session(), stream);
    return stream;
  }

  void announce() {
    changes.fire(new KeptStreamsChanged());
  }

  /** The record goes first, so that a stream which was reported as ended never comes back. */
  void end(KeptStream stream, @Nullable String reason) {
    records.remove(stream.session());
    forget(stream, reason);
  }

  /** Ends a stream whose record the next start will not resume. */
  void forget(KeptStream stream, @Nullable String reason) {
    stream.end(reason);
    if (stream.isDeployed()) {
      ended.put(stream.session(), stream);
      sessions
          .find(new SessionId(stream.session().userId(), stream.definition().startedBy()))
          .ifPresent(client -> terminationIn(client).last = stream);
    }
    all.remove(stream.session());
    announce();
  }

  static Termination terminationIn(Session client) {
    return client.resource(Termination.class, Termination::new);
  }

  void attach(@Observes StreamStarted event) {
    event.run().owner().flatMap(this::find).ifPresent(stream -> stream.attach(event.run()));
  }

  /** Before the cancel is answered, so that no crash brings the stream back. */
  void cancel(@Observes StreamCancelled event) {
    Optional.ofNullable(all.get(event.session())).ifPresent(stream -> end(stream, event.reason()));
  }

  void rotate(@Observes SecretChanged event) {
    all().forEach(stream -> stream.noteSecretChanged(event.name()));
  }

  void drain(@Observes EngineDraining event) {
    all().forEach(stream -> stream.hold(Streams.DRAINED));
  }
}
