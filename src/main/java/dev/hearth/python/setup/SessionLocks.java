package dev.hearth.python.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.JsonBinding;
import dev.hearth.python.env.Lock;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * The lock of each set of requirements that a session has used. The session keeps those versions
 * for life, whatever the index releases later.
 */
final class SessionLocks {
  private static final int VERSION = 1;

  record SavedLocks(int version, Map<String, Lock> locks) {}

  private final Map<String, Lock> bySet = new ConcurrentHashMap<>();

  Optional<Lock> find(String set) {
    return Optional.ofNullable(bySet.get(set));
  }

  void keep(String set, Lock lock) {
    bySet.putIfAbsent(set, lock);
  }

  Set<String> ids() {
    return bySet.values().stream().map(Lock::id).collect(Collectors.toUnmodifiableSet());
  }

  String saved() {
    return bySet.isEmpty()
        ? ""
        : JsonBinding.tree(new SavedLocks(VERSION, new TreeMap<>(bySet))).toString();
  }

  void restore(String saved) {
    if (saved.isEmpty()) {
      return;
    }
    try {
      SavedLocks read = JsonBinding.read(saved.getBytes(UTF_8), SavedLocks.class);
      if (read.version() != VERSION) {
        throw new InvalidFieldException("version", "must be " + VERSION);
      }
      bySet.putAll(read.locks());
    } catch (InvalidFieldException e) {
      throw new IllegalArgumentException("The saved locks are damaged: " + e.getMessage(), e);
    }
  }
}
