package dev.hearth.durable.parts;

import dev.hearth.common.SessionId;
import dev.hearth.durable.DormantSessions;
import dev.hearth.durable.PartKind;
import dev.hearth.python.setup.StoredHolds;
import dev.hearth.store.DamagedRecord;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Reads which environments the stored sessions hold, once for each and not at the start. */
@Singleton
final class DormantHolds implements StoredHolds {
  private final DormantSessions dormant;
  private final Map<SessionId, Set<String>> known = new HashMap<>();

  DormantHolds(DormantSessions dormant) {
    this.dormant = dormant;
  }

  @Override
  public synchronized Map<SessionId, Set<String>> bySession() throws IOException {
    Set<SessionId> ids = Set.copyOf(dormant.ids());
    known.keySet().retainAll(ids);
    for (SessionId id : ids) {
      if (!known.containsKey(id)) {
        known.put(id, read(id));
      }
    }
    return Map.copyOf(known);
  }

  private Set<String> read(SessionId id) throws IOException {
    try {
      return PackageLocksPart.heldIn(dormant.entries(id, PartKind.PACKAGE_LOCKS));
    } catch (DamagedRecord | IllegalArgumentException e) {
      // Its locks cannot be restored either.
      return Set.of();
    }
  }
}
