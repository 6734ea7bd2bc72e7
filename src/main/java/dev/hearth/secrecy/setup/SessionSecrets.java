package dev.hearth.secrecy.setup;

import dev.hearth.common.Stopwatch;
import dev.hearth.secrecy.Mask;
import dev.hearth.variables.Variables;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A session's current and recent values. Recent ones are masked too: a replaced key may still work.
 */
public final class SessionSecrets implements AutoCloseable {
  private static final long EARLIER_CHARACTERS = 256 << 10;
  private static final int EARLIER_VALUES = 256;

  private final Predicate<String> visibleName;

  /** Each value, the oldest first, with a random id under which it can be stored. */
  private final Map<String, String> ids = new LinkedHashMap<>();

  private @Nullable Set<String> current;
  private @Nullable Mask mask;
  private @Nullable Stopwatch closed;

  public SessionSecrets(Predicate<String> visibleName) {
    this.visibleName = visibleName;
  }

  public synchronized void learn(Variables environment) {
    Set<String> values = Set.copyOf(Mask.secretsIn(environment, visibleName));
    if (values.equals(current)) {
      return;
    }
    // A value's age counts from when it was last set.
    for (String value : Objects.requireNonNullElse(current, Set.<String>of())) {
      ids.put(value, Objects.requireNonNullElseGet(ids.remove(value), SessionSecrets::newId));
    }
    values.forEach(value -> ids.computeIfAbsent(value, unknown -> newId()));
    current = values;
    dropOldest(values);
    mask = null;
  }

  /** A copy of all the values, by id and the oldest first. */
  public synchronized Map<String, String> byId() {
    Map<String, String> values = new LinkedHashMap<>();
    ids.forEach((value, id) -> values.put(id, value));
    return values;
  }

  /** Puts a value of {@link #byId} back, or with null removes the one that has the id. */
  public synchronized void restore(String id, @Nullable String value) {
    ids.values().remove(id);
    if (value != null) {
      ids.put(value, id);
    }
    current = null;
    mask = null;
  }

  public synchronized Mask mask() {
    if (mask == null) {
      mask = Mask.of(ids.keySet());
    }
    return mask;
  }

  public synchronized boolean closedBefore(Duration age) {
    return closed != null && closed.hasRun(age);
  }

  /** Only notes the time, since the session's last output and events still need masking. */
  @Override
  public synchronized void close() {
    closed = Stopwatch.start();
  }

  private void dropOldest(Set<String> spared) {
    ids.keySet().removeIf(value -> value.length() > EARLIER_CHARACTERS && !spared.contains(value));
    List<String> earlier = ids.keySet().stream().filter(value -> !spared.contains(value)).toList();
    long characters = earlier.stream().mapToLong(String::length).sum();
    for (int at = 0;
        characters > EARLIER_CHARACTERS || earlier.size() - at > EARLIER_VALUES;
        at++) {
      characters -= earlier.get(at).length();
      ids.remove(earlier.get(at));
    }
  }

  private static String newId() {
    return UUID.randomUUID().toString();
  }
}
