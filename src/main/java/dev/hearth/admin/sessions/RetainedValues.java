package dev.hearth.admin.sessions;

import dev.hearth.session.SessionState;
import dev.hearth.session.snapshot.SnapshotRegistry;
import java.util.List;
import java.util.Map;

/** The old values of cleared or changed variables that a session's running queries still use. */
final class RetainedValues {
  private RetainedValues() {}

  /** Ordered by name. Two queries may have kept two values under one name. */
  static List<Map.Entry<String, String>> of(SessionState state, SnapshotRegistry snapshots) {
    Map<String, String> held = state.environment().variables();
    return snapshots.inUseBy(state.id()).stream()
        .flatMap(snapshot -> snapshot.spec().variables().entrySet().stream())
        .filter(entry -> !entry.getValue().equals(held.get(entry.getKey())))
        .distinct()
        .sorted(Map.Entry.comparingByKey())
        .toList();
  }
}
