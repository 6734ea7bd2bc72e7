package dev.hearth.rehearsal;

import dev.hearth.session.RequestScope;
import jakarta.inject.Singleton;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Knows whether the clients are leaving the server alone. */
@Singleton
public final class Lulls implements RequestScope {
  /** Longer than the gaps between a program's requests. */
  private static final long SHORTEST_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final AtomicInteger running = new AtomicInteger();
  private volatile long lastEnd = System.nanoTime() - SHORTEST_NANOS;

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

  boolean isNow() {
    return running.get() == 0 && System.nanoTime() - lastEnd >= SHORTEST_NANOS;
  }
}
