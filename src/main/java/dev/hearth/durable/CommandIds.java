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
 * The commands of a session that a client might send again. An id is stored before its command
 * runs, and stays after it, since nobody knows whether the answer has arrived.
 */
final class CommandIds {
  static final String KIND = "command";
  static final int KEPT = 256;

  /** Longer than clients go on retrying. */
  private static final Duration RESENDING = Duration.ofMinutes(30);

  private final Set<String> inherited = ConcurrentHashMap.newKeySet();
  private final Set<String> stored = new LinkedHashSet<>();
  private final Instant restored;

  CommandIds(Collection<String> ofEarlierServers, Instant restored) {
    this.inherited.addAll(ofEarlierServers);
    this.stored.addAll(ofEarlierServers);
    this.restored = restored;
  }

  /** Whether an earlier server began the command. Any thread may ask. */
  boolean isInherited(String id) {
    return inherited.contains(id);
  }

  /** What stores the id, and drops the oldest that nobody waits for. */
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
