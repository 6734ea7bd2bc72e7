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
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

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

  /** Less than this is not worth dropping a cache for, nor measuring other users' sessions. */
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

  /** A session that fits by the last measurements does not wait for new ones. */
  Optional<String> refusalOfSession(String user, long bytes) {
    return fits(user, bytes, SessionMemory::kept) ? Optional.empty() : refusal(user, bytes);
  }

  /**
   * The reason to refuse the user this many more bytes, as a sentence. Empty if they fit. Other
   * users' sessions are measured only for a large amount, or before a refusal.
   */
  Optional<String> refusal(String user, long bytes) {
    if (surelyFits(user, bytes)) {
      return Optional.empty();
    }
    measureChanged(one -> one.user.equals(user));
    if (bytes <= SMALL && fits(user, bytes, SessionMemory::kept)) {
      return Optional.empty();
    }
    measureChanged(one -> !one.user.equals(user));
    if (!surelyFits(user, bytes)) {
      findWhatWasDropped();
    }
    return surelyFits(user, bytes) ? Optional.empty() : Optional.of(explain(user, bytes));
  }

  /** The reason to refuse an object. Parts that the session already keeps do not count again. */
  Optional<String> refusal(SessionMemory memory, Object thing) {
    long bytes = new ObjectGraph(one -> SharedObjects.isOutside(one, null)).add(thing);
    if (!surelyFits(memory.user, bytes)) {
      bytes = memory.measureWith(thing);
    }
    Optional<String> refusal = refusal(memory.user, bytes);
    memory.mayGrow(refusal.isEmpty() ? bytes : 0);
    return refusal;
  }

  /** Measures what has changed, and empties the largest plan caches until the rest fit. */
  void trimCaches() {
    measureChanged(any -> true);
    while (sessions.stream().mapToLong(SessionMemory::cached).sum() > CACHES) {
      sessions.stream()
          .max(Comparator.comparingLong(SessionMemory::cached))
          .ifPresent(SessionMemory::dropCaches);
    }
  }

  /** Takes no lock: the guard calls this while it pauses requests, which may hold one. */
  void dropCaches() {
    sessions.stream()
        .filter(memory -> memory.cached() + memory.growth() > SMALL)
        .forEach(SessionMemory::dropCaches);
  }

  /** Only a full garbage collection shows which global views and cached frames are gone. */
  private void findWhatWasDropped() {
    if (sessions.stream().anyMatch(SessionMemory::hasPublished) && collectIfDue()) {
      measureChanged(any -> true);
    }
  }

  /** A collection pauses everybody, so it may take only a fiftieth of the time. */
  private synchronized boolean collectIfDue() {
    long began = System.nanoTime();
    if (began - nextCollection < 0) {
      return false;
    }
    FullCollection.run();
    long ended = System.nanoTime();
    nextCollection = ended + REST_PER_PAUSE * (ended - began);
    return true;
  }

  private void measureChanged(Predicate<SessionMemory> chosen) {
    sessions.removeIf(SessionMemory::isGone);
    List<SessionMemory> changed =
        sessions.stream().filter(one -> one.growth() > 0).filter(chosen).toList();
    changed.forEach(SessionMemory::measure);
  }

  private boolean surelyFits(String user, long bytes) {
    return fits(user, bytes, MemoryBudget::upperBound);
  }

  private boolean fits(String user, long bytes, ToLongFunction<SessionMemory> size) {
    return held(user, size) + bytes <= free(size) - bytes;
  }

  private long held(String user, ToLongFunction<SessionMemory> size) {
    return sessions.stream().filter(one -> one.user.equals(user)).mapToLong(size).sum();
  }

  private long free(ToLongFunction<SessionMemory> size) {
    return BUDGET - sessions.stream().mapToLong(size).sum();
  }

  private static long upperBound(SessionMemory memory) {
    return memory.kept() + memory.growth();
  }

  private String explain(String user, long bytes) {
    return ("Your sessions keep %s of its heap, and this needs %s more. A user may keep as much as"
            + " stays free for the others, and %s is free now.")
        .formatted(
            MemoryErrors.size(held(user, MemoryBudget::upperBound)),
            MemoryErrors.size(bytes),
            MemoryErrors.size(Math.max(0, free(MemoryBudget::upperBound))));
  }
}
