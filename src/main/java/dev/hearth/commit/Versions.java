package dev.hearth.commit;

import java.util.HashMap;
import java.util.Map;

/**
 * When each of the {@link LockNames} last changed, on a clock that counts events in this run of the
 * server. A listing is out of date if its folder's last change is later than the listing's tick.
 */
public final class Versions {
  private final History changes = new History();
  private final History removals = new History();
  private long clock;

  /** A time that is later than every change so far, and earlier than every change to come. */
  public synchronized long tick() {
    return ++clock;
  }

  public synchronized void changed(String place) {
    changes.note(place, tick());
  }

  /** A change that took rows away, as an overwrite, a truncation, a drop or a rename does. */
  public synchronized void removed(String place) {
    changed(place);
    removals.note(place, clock);
  }

  /** Of the place itself, of anything in it, or of a folder around it. */
  public synchronized long lastChange(String place) {
    return changes.last(place);
  }

  public synchronized long lastRemoval(String place) {
    return removals.last(place);
  }

  private static final class History {
    /** Past this, all is forgotten, and every place counts as just changed. */
    private static final int MAX_PLACES = 200_000;

    private final Map<String, Long> whole = new HashMap<>();
    private final Map<String, Long> inside = new HashMap<>();
    private long forgotten;

    void note(String place, long time) {
      if (inside.size() > MAX_PLACES) {
        whole.clear();
        inside.clear();
        forgotten = time;
      }
      whole.put(place, time);
      for (String around = place; !around.isEmpty(); around = parent(around)) {
        inside.put(around, time);
      }
    }

    long last(String place) {
      long last = inside.getOrDefault(place, forgotten);
      for (String around = place; !around.isEmpty(); around = parent(around)) {
        last = Math.max(last, whole.getOrDefault(around, 0L));
      }
      return last;
    }

    private static String parent(String place) {
      return place.substring(0, Math.max(0, place.lastIndexOf('/')));
    }
  }
}
