package dev.hearth.memory.setup;

import dev.hearth.memory.MemoryErrors;
import dev.hearth.session.Session;
import dev.hearth.session.SessionOpened;
import dev.hearth.session.SessionRestored;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Shares a third of the heap among users, for what their sessions keep between queries. A user may
 * hold as much as then remains free. So the user who holds the most is refused first, and there is
 * always room for one who holds little.
 */
@Singleton
final class MemoryBudget {
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final long FOR_SESSIONS = HEAP / 3;
  private static final long FOR_CACHES = HEAP / 16;

  /** The definitions that outlive a restart, and the session store's names for them. */
  private static final Map<DefinitionKind, String> STORED_KINDS =
      Map.of(
          DefinitionKind.VIEW, "view",
          DefinitionKind.FUNCTION, "function",
          DefinitionKind.DATA_SOURCE, "data-source",
          DefinitionKind.VARIABLE, "sql-variable");

  /** Global views and cached frames, which count against their maker even after the session. */
  final DefinitionSizes serverWide = new DefinitionSizes();

  private final Set<SessionMemory> sessions = ConcurrentHashMap.newKeySet();

  SessionMemory of(Session session) {
    return session.resource(SessionMemory.class, () -> new SessionMemory(session.holder()));
  }

  void open(@Observes SessionOpened event) {
    SessionMemory memory = of(event.session());
    sessions.add(memory);
    event
        .session()
        .own(
            "its views, functions and plans",
            () -> {
              sessions.remove(memory);
              memory.release();
            });
  }

  void countRestored(@Observes SessionRestored event) {
    SessionMemory memory = of(event.session());
    STORED_KINDS.forEach(
        (kind, storedName) -> {
          // The store holds bytes as Base64, which is a third longer.
          long sentBytes = event.storedBytes().applyAsLong(storedName) / 4 * 3;
          memory.definitions.addRestored(kind, event.session().holder(), kind.copies * sentBytes);
        });
    memory.recount();
  }

  /** All that sessions keep, their caches included. */
  long totalBytes() {
    return keptBytes() + cacheBytes();
  }

  /** Explains why the user may not keep this many more bytes. Empty if they fit. */
  Optional<String> refusal(String user, long bytes) {
    long free = FOR_SESSIONS - keptBytes();
    long held =
        serverWide.bytesOf(user)
            + sessions.stream()
                .filter(session -> session.user.equals(user))
                .mapToLong(SessionMemory::keptBytes)
                .sum();
    if (held + bytes <= free - bytes) {
      return Optional.empty();
    }
    return Optional.of(
        ("Your sessions keep %s of its heap, and this needs %s more. A user may keep as much as"
                + " stays free for the others, and %s is free now.")
            .formatted(
                MemoryErrors.size(held),
                MemoryErrors.size(bytes),
                MemoryErrors.size(Math.max(0, free))));
  }

  /** Empties the largest sessions' caches until the rest are within their bound. */
  void trimCaches() {
    sessions.forEach(SessionMemory::recountCaches);
    while (cacheBytes() > FOR_CACHES) {
      sessions.stream()
          .max(Comparator.comparingLong(SessionMemory::cacheBytes))
          .ifPresent(SessionMemory::dropCaches);
    }
  }

  void dropCaches() {
    sessions.forEach(SessionMemory::dropCaches);
  }

  private long keptBytes() {
    return serverWide.bytes() + sessions.stream().mapToLong(SessionMemory::keptBytes).sum();
  }

  private long cacheBytes() {
    return sessions.stream().mapToLong(SessionMemory::cacheBytes).sum();
  }
}
