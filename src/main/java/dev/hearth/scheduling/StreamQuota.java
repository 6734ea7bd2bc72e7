package dev.hearth.scheduling;

import static dev.hearth.quotas.Quota.MAX_STREAMS_PER_USER;

import com.google.common.util.concurrent.Striped;
import dev.hearth.connect.Streams;
import dev.hearth.quotas.Quotas;
import jakarta.inject.Singleton;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Enforces {@code maxStreamsPerUser}. */
@Singleton
public final class StreamQuota {
  private final Quotas quotas;
  private final Streams streams;

  /**
   * A lock for each user. There are so many stripes that users do not share one, and a lock exists
   * only while it is in use.
   */
  private final Striped<Lock> turns = Striped.lazyWeakLock(1 << 30);

  StreamQuota(Quotas quotas, Streams streams) {
    this.quotas = quotas;
    this.streams = streams;
  }

  /**
   * Adds a stream, or throws. A user's streams are added one at a time.
   *
   * @param kept counts the user's kept streams, whether they run or not
   * @param add must have the stream counted before it returns
   */
  public <T> T admit(String user, LongSupplier kept, Supplier<T> add) throws Exception {
    OptionalLong quota = quotas.valueFor(MAX_STREAMS_PER_USER, user);
    if (quota.isEmpty()) {
      return add.get();
    }
    Lock turn = turns.get(user);
    turn.lockInterruptibly();
    try {
      if (inSessionsOf(user) + kept.getAsLong() >= quota.getAsLong()) {
        throw quotas.exceeded(MAX_STREAMS_PER_USER, user);
      }
      return add.get();
    } finally {
      turn.unlock();
    }
  }

  private long inSessionsOf(String user) {
    return streams.owners().stream()
        .filter(owner -> owner.userId().equals(user) && !owner.isOfKeptStream())
        .count();
  }
}
