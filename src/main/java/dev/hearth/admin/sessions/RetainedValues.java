package dev.hearth.admin.sessions;

import com.google.common.collect.Maps;
import dev.hearth.session.SessionState;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.session.snapshot.WorkerSpec;
import java.util.List;
import java.util.Map;

/** The old values of cleared or changed variables that a session's running queries still use. */
final class RetainedValues {
  private RetainedValues() {}

  /** Ordered by name. Two queries may have kept two values under one name. */
  static List<Map.Entry<String, String>> of(SessionState state, SnapshotRegistry snapshots) {
    Map<String, String> held = state.environment().variables();
    return snapshots.inUseBy(state.id()).stream()
        .flatMap(snapshot -> withoutSecrets(snapshot.spec()).entrySet().stream())
        .filter(entry -> !entry.getValue().equals(held.get(entry.getKey())))
        .distinct()
        .sorted(Map.Entry.comparingByKey())
        .toList();
  }

  /** A secret's value never reaches the admin API, not even as a size or a fingerprint. */
  private static Map<String, String> withoutSecrets(WorkerSpec spec) {
    return Maps.filterKeys(spec.variables(), name -> !spec.secrets().containsKey(name));
  }
}
