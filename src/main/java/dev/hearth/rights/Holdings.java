package dev.hearth.rights;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link Holding} of each securable. A change is on disk before anybody sees it. */
@Singleton
public final class Holdings {
  private static final Logger LOG = LoggerFactory.getLogger(Holdings.class);

  private final RightsFile file;
  private final NavigableMap<Securable, Holding> all;

  Holdings(RightsFile file) {
    this.file = file;
    this.all = new ConcurrentSkipListMap<>(file.holdings());
  }

  public Holding of(Securable securable) {
    return all.getOrDefault(securable, Holding.UNKNOWN);
  }

  public boolean has(Securable securable) {
    return all.containsKey(securable);
  }

  /** The securable and, for a database, all that it holds. Only what is stored. */
  Stream<Securable> within(Securable securable) {
    return from(securable).takeWhile(securable::holds);
  }

  Stream<Securable> locations() {
    return from(Securable.ofLocation("")).takeWhile(one -> one.kind() == Securable.Kind.LOCATION);
  }

  public void change(Securable securable, UnaryOperator<Holding> change) {
    apply(changes -> changes.put(securable, change.apply(of(securable))));
  }

  /** For a name that is about to be created. It ends whatever an earlier bearer has left. */
  public void begin(Securable securable, Holding holding) {
    apply(
        changes -> {
          within(securable).forEach(old -> changes.put(old, null));
          changes.put(securable, holding);
        });
  }

  /** Stores those of which nothing is stored yet. */
  public void adopt(Map<Securable, Holding> found) {
    apply(changes -> changes.putAll(Maps.filterKeys(found, securable -> !has(securable))));
  }

  /**
   * For a name that is gone. A full disk must not fail the DROP that frees it, and what stays does
   * no harm, since {@link #begin} removes it.
   */
  public void forget(Securable securable) {
    try {
      apply(changes -> within(securable).forEach(old -> changes.put(old, null)));
    } catch (Exception e) {
      LOG.warn("The grants on {} stay stored: {}", securable, e.getMessage());
    }
  }

  /** Never fails, since the rows are written already. */
  public synchronized void noteWrite(Securable table, String user) {
    Holding written = of(table).writtenBy(user);
    all.put(table, written);
    try {
      file.putWithoutSync(table, written);
    } catch (IOException e) {
      LOG.debug("The last write to {} is not stored", table, e);
    }
  }

  void dropGroup(Principal group) {
    apply(
        changes ->
            all.forEach(
                (securable, holding) -> {
                  if (!holding.without(group).equals(holding)) {
                    changes.put(securable, holding.without(group));
                  }
                }));
  }

  /** A key set's own stream would count its elements first. */
  private Stream<Securable> from(Securable first) {
    return Streams.stream(all.tailMap(first, true).keySet().iterator());
  }

  /** The plan fills a map, in which null removes a holding. */
  private void apply(Consumer<Map<Securable, @Nullable Holding>> plan) {
    synchronized (this) {
      Map<Securable, @Nullable Holding> changes = new HashMap<>();
      plan.accept(changes);
      if (changes.isEmpty()) {
        return;
      }
      file.store(
          () -> {
            for (Map.Entry<Securable, @Nullable Holding> change : changes.entrySet()) {
              file.put(change.getKey(), change.getValue());
            }
          });
      changes.forEach((securable, holding) -> all.compute(securable, (same, old) -> holding));
    }
    file.announce();
  }
}
