package dev.hearth.durable;

import dev.hearth.durable.store.Change;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * The ids of a session's recent commands, which a client might resend. An id is stored before its
 * command runs and is kept afterwards, because the server cannot know whether the client received
 * the response.
 */
final class CommandIds {
  static final String KIND = "command";
  static final int KEPT = 256;

  /** How long ids from before a restart are kept. It is longer than clients keep retrying. */
  private static final Duration RESENDING = Duration.ofMinutes(30);

  private final Set<String> inherited = ConcurrentHashMap.newKeySet();
  private final Set<String> stored = new LinkedHashSet<>();
  private final Instant restored;

  CommandIds(Collection<String> ofEarlierServers, Instant restored) {
    this.inherited.addAll(ofEarlierServers);
    this.stored.addAll(ofEarlierServers);
    this.restored = restored;
  }

  /** Whether the command began before the restart. Thread-safe, unlike the other methods. */
  boolean isInherited(String id) {
    return inherited.contains(id);
  }

  /**
   * The changes that store this id and drop the oldest ones beyond {@link #KEPT}, except those
   * whose operations Spark still holds.
   */
  List<Change> adding(String id, Predicate<String> awaited, Instant now) {
    boolean resending = now.isBefore(restored.plus(RESENDING));
    List<String> droppable =
        stored.stream()
            .filter(old -> !old.equals(id) && !(resending && inherited.contains(old)))
            .toList();
    List<Change> changes = new ArrayList<>();
    for (String old : droppable.subList(0, Math.max(0, droppable.size() + 1 - KEPT))) {
      if (!awaited.test(old)) {
        changes.add(Change.removal(KIND, old));
      }
    }
    changes.add(new Change(KIND, id, out -> {}));
    return changes;
  }

  void stored(List<Change> changes) {
    for (Change change : changes) {
      if (change.content() == null) {
        stored.remove(change.name());
        inherited.remove(change.name());
      } else {
        stored.add(change.name());
      }
    }
  }
}
