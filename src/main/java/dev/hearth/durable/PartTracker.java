package dev.hearth.durable;

import dev.hearth.durable.store.Change;
import dev.hearth.session.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers what was last stored for one {@link Part} of one session, to find what has changed. */
final class PartTracker<T> {
  private static final Logger LOG = LoggerFactory.getLogger(PartTracker.class);

  private final Part<T> part;
  private final Session session;
  private Map<String, T> entries = Map.of();

  /**
   * The names in the store. Until the next write they include entries that could not be restored.
   */
  private Set<String> names = Set.of();

  PartTracker(Part<T> part, Session session) {
    this.part = part;
    this.session = session;
  }

  /** Marks the restored entries as stored. It writes nothing, so restoring works on a full disk. */
  void adopt(StoredRecord record) {
    names =
        record.entries(part.kind().storedName()).stream()
            .map(StoredEntry::name)
            .collect(Collectors.toSet());
    entries = new HashMap<>(part.entries(session));
    entries.keySet().retainAll(names);
  }

  Part<T> part() {
    return part;
  }

  Difference difference() {
    return new Difference(part.entries(session));
  }

  /** The changes that turn the stored entries into a copy of the live ones. */
  final class Difference {
    private final Map<String, T> live;
    private final List<Change> changes = new ArrayList<>();

    private Difference(Map<String, T> live) {
      this.live = live;
      for (String name : names) {
        if (!live.containsKey(name)) {
          changes.add(Change.removal(part.kind().storedName(), name));
        }
      }
      live.forEach(
          (name, entry) -> {
            T written = entries.get(name);
            if (written == null || !part.same(written, entry)) {
              changes.add(
                  new Change(
                      part.kind().storedName(),
                      name,
                      out -> part.encode(session, name, entry, out)));
            }
          });
    }

    List<Change> changes() {
      return changes;
    }

    void stored() {
      entries = live;
      names = live.keySet();
    }

    void undo() {
      for (Change change : changes) {
        try {
          part.undo(session, change.name(), entries.get(change.name()));
        } catch (Exception e) {
          LOG.warn(
              "Could not take back a refused {} of {}", part.kind().storedName(), session.id(), e);
        }
      }
    }
  }
}
