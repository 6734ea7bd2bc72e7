package dev.hearth.session.snapshot;

import dev.hearth.common.SessionId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkContext$;
import scala.jdk.javaapi.OptionConverters;

/** The snapshots in use on the driver, by id. Each stays until its last lease is closed. */
public final class SnapshotRegistry {
  private record Entry(Snapshot snapshot, int leases) {}

  private final Map<String, Entry> entries = new HashMap<>();

  /** The snapshot of the request or the stream that this thread works for. */
  public Optional<Snapshot> current() {
    return OptionConverters.toJava(SparkContext$.MODULE$.getActive())
        .map(context -> context.getLocalProperty(Snapshot.LOCAL_PROPERTY))
        .flatMap(this::find);
  }

  public synchronized Optional<Snapshot> find(String id) {
    return Optional.ofNullable(entries.get(id)).map(Entry::snapshot);
  }

  /** The snapshots that the session's running requests and streams use. */
  public synchronized List<Snapshot> inUseBy(SessionId session) {
    return entries.values().stream()
        .map(Entry::snapshot)
        .filter(snapshot -> snapshot.session().equals(session))
        .toList();
  }

  /** Keeps the snapshot findable until the lease is closed. */
  public synchronized Lease hold(Snapshot snapshot) {
    entries.merge(
        snapshot.id(), new Entry(snapshot, 1), (old, one) -> new Entry(snapshot, old.leases() + 1));
    return new Lease(snapshot);
  }

  private synchronized void release(Snapshot snapshot) {
    entries.computeIfPresent(
        snapshot.id(),
        (id, old) -> old.leases() == 1 ? null : new Entry(snapshot, old.leases() - 1));
  }

  /** Keeps a snapshot registered. Closing it twice does no harm. */
  public final class Lease implements AutoCloseable {
    private final Snapshot snapshot;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Lease(Snapshot snapshot) {
      this.snapshot = snapshot;
    }

    public Snapshot snapshot() {
      return snapshot;
    }

    @Override
    public void close() {
      if (closed.compareAndSet(false, true)) {
        release(snapshot);
      }
    }
  }
}
