package dev.hearth.scheduling;

import static dev.hearth.quotas.Quota.MAX_STREAMS_PER_USER;

import com.google.common.util.concurrent.Striped;
import dev.hearth.connect.Streams;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.quotas.Quotas;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.SchedulingHooks;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;
import org.apache.spark.sql.classic.Dataset;

/** Enforces {@code maxStreamsPerUser}. */
@Singleton
final class StreamQuota implements SparkCustomizer {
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

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(SchedulingHooks.START_STREAM, this::start);
  }

  /** A user's streams start one at a time, and each is counted before its start returns. */
  private Object start(Call call) throws Exception {
    Dataset<?> input = call.argument(3);
    Optional<String> user = Owners.userOfThread(input.sparkSession().sparkContext());
    OptionalLong quota =
        user.map(id -> quotas.valueFor(MAX_STREAMS_PER_USER, id)).orElse(OptionalLong.empty());
    if (quota.isEmpty()) {
      return call.proceed();
    }
    Lock turn = turns.get(user.get());
    turn.lockInterruptibly();
    try {
      if (runningFor(user.get()) >= quota.getAsLong()) {
        throw quotas.exceeded(MAX_STREAMS_PER_USER, user.get());
      }
      return call.proceed();
    } finally {
      turn.unlock();
    }
  }

  private long runningFor(String user) {
    return streams.owners().stream().filter(owner -> owner.userId().equals(user)).count();
  }
}
