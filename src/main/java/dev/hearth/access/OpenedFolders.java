package dev.hearth.access;

import dev.hearth.rights.Securable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * The tables that one confined user's queries have looked up, and their folders. It holds no right:
 * those are asked for at each use.
 */
public final class OpenedFolders {
  /** A folder, and the tables or the location by which it was opened. */
  record Opened(String folder, Set<Securable> by) {}

  private final Map<String, Set<Securable>> folders = new ConcurrentHashMap<>();
  private final Set<Securable> lent = ConcurrentHashMap.newKeySet();

  public void open(String folder, Securable by) {
    folders.computeIfAbsent(folder, same -> ConcurrentHashMap.newKeySet()).add(by);
  }

  /** Notes that a view or a function of somebody else's has led the user to this table. */
  public void lend(Securable table) {
    lent.add(table);
  }

  public boolean isLent(Securable table) {
    return lent.contains(table);
  }

  /** A folder in the warehouse goes with its name, and another writer may be creating it again. */
  void close(Securable gone, Predicate<String> inWarehouse) {
    folders.forEach(
        (folder, by) -> by.removeIf(table -> gone.holds(table) && !inWarehouse.test(folder)));
    folders.values().removeIf(Set::isEmpty);
    lent.removeIf(gone::holds);
  }

  /** The innermost folder that holds the place. */
  Optional<Opened> around(String place) {
    for (int end = place.length(); end > 0; end = place.lastIndexOf('/', end - 1)) {
      Set<Securable> by = folders.get(place.substring(0, end));
      if (by != null) {
        return Optional.of(new Opened(place.substring(0, end), by));
      }
    }
    return Optional.empty();
  }
}
