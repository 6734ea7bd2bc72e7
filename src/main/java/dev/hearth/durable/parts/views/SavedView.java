package dev.hearth.durable.parts.views;

import dev.hearth.common.SessionOwned;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * A view's definition, linked to the definitions of the views that it reads. A view that is
 * replaced or dropped lives on here for as long as a DataFrame view depends on it.
 */
final class SavedView implements SessionOwned {
  final String id;
  final ViewDefinition definition;

  /** Keyed by their names when this view was created. */
  final Map<String, SavedView> reads = new HashMap<>();

  SavedView(String id, ViewDefinition definition) {
    this.id = id;
    this.definition = definition;
  }

  static SavedView of(ViewDefinition definition, Map<String, SavedView> reads) {
    SavedView view = new SavedView(UUID.randomUUID().toString(), definition);
    view.reads.putAll(reads);
    return view;
  }

  /**
   * The views and their transitive dependencies, dependencies first. It is iterative because a
   * chain of views can be long.
   */
  static Set<SavedView> withAllRead(Collection<SavedView> views, Predicate<SavedView> descend) {
    Set<SavedView> ordered = new LinkedHashSet<>();
    Set<SavedView> entered = new HashSet<>();
    Deque<SavedView> pending = new ArrayDeque<>(views);
    while (!pending.isEmpty()) {
      SavedView next = pending.getFirst();
      if (entered.add(next) && descend.test(next)) {
        next.reads.values().forEach(pending::push);
      } else {
        ordered.add(pending.pop());
      }
    }
    return ordered;
  }
}
