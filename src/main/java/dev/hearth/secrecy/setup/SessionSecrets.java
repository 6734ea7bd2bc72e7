package dev.hearth.secrecy.setup;

import dev.hearth.common.Stopwatch;
import dev.hearth.secrecy.Mask;
import dev.hearth.variables.Variables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A session's current and recent values. Recent ones are masked too: a replaced key may still work.
 */
public final class SessionSecrets implements AutoCloseable {
  private static final long EARLIER_CHARACTERS = 256 << 10;
  private static final int EARLIER_VALUES = 256;

  private final Predicate<String> visibleName;
  private final Set<String> earlier = new LinkedHashSet<>();
  private List<String> current = List.of();
  private @Nullable Mask mask;
  private @Nullable Stopwatch closed;

  public SessionSecrets(Predicate<String> visibleName) {
    this.visibleName = visibleName;
  }

  public synchronized void learn(Variables environment) {
    List<String> values = Mask.secretsIn(environment, visibleName);
    if (values.equals(current)) {
      return;
    }
    earlier.addAll(current);
    current = values;
    current.forEach(earlier::remove);
    earlier.removeIf(value -> value.length() > EARLIER_CHARACTERS);
    long characters = earlier.stream().mapToLong(String::length).sum();
    var oldest = earlier.iterator();
    while (characters > EARLIER_CHARACTERS || earlier.size() > EARLIER_VALUES) {
      characters -= oldest.next().length();
      oldest.remove();
    }
    mask = null;
  }

  public synchronized Mask mask() {
    if (mask == null) {
      List<String> all = new ArrayList<>(current);
      all.addAll(earlier);
      mask = Mask.of(all);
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
}
