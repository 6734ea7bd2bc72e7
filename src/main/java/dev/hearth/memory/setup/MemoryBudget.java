package dev.hearth.memory.setup;

import dev.hearth.memory.MemoryErrors;
import dev.hearth.memory.guard.FullCollection;
import dev.hearth.session.Session;
import dev.hearth.spark.hooks.ObjectGraph;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Shares a part of the heap among users, for what their sessions keep between queries. A user may
 * hold as much as remains free of it. So the one who holds the most is refused first, and there is
 * always room for one who holds little.
 */
@Singleton
final class MemoryBudget {
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final long BUDGET = HEAP / 3;
  private static final long CACHES = HEAP / 16;

  /** Caches below this are not worth dropping. */
  private static final long SMALL = 1 << 20;

  private static final int REST_PER_PAUSE = 50;

  private final Set<SessionMemory> sessions = ConcurrentHashMap.newKeySet();
  private long nextCollection = System.nanoTime();

  SessionMemory of(Session session) {
    return session.resource(SessionMemory.class, () -> new SessionMemory(session.holder()));
  }

  void open(Session session) {
    SessionMemory memory = of(session);
    sessions.add(memory);
    session.own(
        "the account of its memory",
        () -> {
          memory.end();
          if (memory.isGone()) {
            sessions.remove(memory);
          }
        });
  }

  long totalBytes() {
    return sessions.stream().mapToLong(memory -> memory.kept() + memory.cached()).sum();
  }

  /** The reason to refuse the user this many more bytes, as a sentence. Empty if they fit. */
  Optional<String> refusal(String user, long bytes) {
    if (fits(user, bytes)) {
      return Optional.empty();
    }
    synchronized (this) {
      measureChanged();
      if (!fits(user, bytes) && sessions.stream().anyMatch(SessionMemory::hasPublished)) {
        findWhatWasDropped();
      }
      return fits(user, bytes) ? Optional.empty() : Optional.of(explain(user, bytes));
    }
  }

  /** The reason to refuse an object. Parts that the session already keeps do not count again. */
  Optional<String> refusal(SessionMemory memory, Object thing) {
    long bytes = new ObjectGraph(one -> SharedObjects.isOutside(one, null)).add(thing);
    if (!fits(memory.user, bytes)) {
      synchronized (this) {
        bytes = memory.measureWith(thing);
      }
    }
    Optional<String> refusal = refusal(memory.user, bytes);
    memory.mayGrow(refusal.isEmpty() ? bytes : 0);
    return refusal;
  }

  /** Empties the largest plan caches until the rest are within their bound. */
  synchronized void trimCaches() {
    measureChanged();
    while (sessions.stream().mapToLong(SessionMemory::cached).sum() > CACHES) {
      sessions.stream()
          .max(Comparator.comparingLong(SessionMemory::cached))
          .ifPresent(SessionMemory::dropCaches);
    }
  }

  /** Not synchronized: the guard calls this while it pauses requests, which may hold this lock. */
  void dropCaches() {
    sessions.stream()
        .filter(memory -> memory.cached() + memory.growth() > SMALL)
        .forEach(SessionMemory::dropCaches);
  }

  /**
   * Runs a full garbage collection, which alone shows which global views and cached frames are
   * gone. That pauses everybody, so it may take only a fiftieth of the time.
   */
  private void findWhatWasDropped() {
    long began = System.nanoTime();
    if (began - nextCollection >= 0) {
      FullCollection.run();
      long ended = System.nanoTime();
      nextCollection = ended + REST_PER_PAUSE * (ended - began);
      measureChanged();
    }
  }

  private void measureChanged() {
    sessions.removeIf(SessionMemory::isGone);
    List<SessionMemory> changed = sessions.stream().filter(one -> one.growth() > 0).toList();
    changed.forEach(SessionMemory::measure);
  }

  private boolean fits(String user, long bytes) {
    return held(user) + bytes <= free() - bytes;
  }

  private long held(String user) {
    return sessions.stream()
        .filter(one -> one.user.equals(user))
        .mapToLong(MemoryBudget::upperBound)
        .sum();
  }

  private long free() {
    return BUDGET - sessions.stream().mapToLong(MemoryBudget::upperBound).sum();
  }

  private static long upperBound(SessionMemory memory) {
    return memory.kept() + memory.growth();
  }

  private String explain(String user, long bytes) {
    return ("Your sessions keep %s of its heap, and this needs %s more. A user may keep as much as"
            + " stays free for the others, and %s is free now.")
        .formatted(
            MemoryErrors.size(held(user)),
            MemoryErrors.size(bytes),
            MemoryErrors.size(Math.max(0, free())));
  }
}
