package dev.hearth.workers.cluster;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.workers.OutsideMonitor;
import dev.hearth.workers.Revocation;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** The snapshots that an executor has lately fetched from the driver. They hold secrets. */
final class SnapshotCache {
  static final int CAPACITY = 64;

  private final Object monitor;
  private final Function<String, Optional<Snapshot>> driver;
  private final Cache<String, Snapshot> byId =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumSize(CAPACITY)
          .expireAfterWrite(Duration.ofSeconds(30))
          .build();
  private final AtomicLong purges = new AtomicLong();

  /**
   * @param monitor the monitor that callers hold. It is released during a fetch, so that other
   *     workers can start
   */
  SnapshotCache(Object monitor, Function<String, Optional<Snapshot>> driver) {
    this.monitor = monitor;
    this.driver = driver;
  }

  Optional<Snapshot> find(String id) {
    return Optional.ofNullable(byId.getIfPresent(id)).or(() -> fetch(id));
  }

  void purge(Revocation revocation) {
    purges.incrementAndGet();
    byId.asMap().values().removeIf(snapshot -> snapshot.session().equals(revocation.session()));
  }

  /** Guava keeps an expired entry until the cache is used. */
  void expire() {
    byId.cleanUp();
  }

  private Optional<Snapshot> fetch(String id) {
    long purgesBefore = purges.get();
    Optional<Snapshot> fetched = OutsideMonitor.call(monitor, () -> driver.apply(id));
    fetched.ifPresent(snapshot -> byId.put(id, snapshot));
    // A purge that ran meanwhile may have been meant for this very snapshot.
    if (purges.get() != purgesBefore) {
      byId.invalidate(id);
    }
    return fetched;
  }
}
