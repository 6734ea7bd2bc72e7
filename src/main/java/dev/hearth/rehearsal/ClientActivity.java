package dev.hearth.rehearsal;

import dev.hearth.session.RequestScope;
import jakarta.inject.Singleton;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tracks clients' requests, so that the rehearsal runs only while the server is idle. */
@Singleton
public final class ClientActivity implements RequestScope {
  /**
   * How long the server must have been idle. It is longer than the usual gap between a program's
   * requests.
   */
  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final AtomicInteger running = new AtomicInteger();
  private volatile long lastEnd = System.nanoTime() - IDLE_NANOS;

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    if (request.session().id().isInternal()) {
      return work.get();
    }
    running.incrementAndGet();
    try {
      return work.get();
    } finally {
      lastEnd = System.nanoTime();
      running.decrementAndGet();
    }
  }

  boolean isIdle() {
    return running.get() == 0 && System.nanoTime() - lastEnd >= IDLE_NANOS;
  }
}
