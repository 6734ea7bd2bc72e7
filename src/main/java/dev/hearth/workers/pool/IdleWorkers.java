package dev.hearth.workers.pool;

import dev.hearth.workers.WorkerRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The workers that wait to be reused, oldest first. The pool's lock guards it. */
final class IdleWorkers {
  private final int cap;
  private final Deque<PooledWorker> workers = new ArrayDeque<>();

  IdleWorkers(int cap) {
    this.cap = cap;
  }

  /**
   * Takes the most recently used worker for this key. Its caches are the warmest, and the older
   * ones get a chance to expire.
   */
  @Nullable PooledWorker take(WorkerRequest.@Nullable Key key) {
    for (Iterator<PooledWorker> newestFirst = workers.descendingIterator();
        newestFirst.hasNext(); ) {
      PooledWorker worker = newestFirst.next();
      if (key != null && key.equals(worker.reuseKey())) {
        newestFirst.remove();
        return worker;
      }
    }
    return null;
  }

  void add(PooledWorker worker) {
    workers.add(worker);
  }

  /**
   * Removes and returns workers until no more are left than the cap and {@code room} allow. Each
   * victim is the oldest worker of the user, and then the session, with the most idle workers, so a
   * user who starts many evicts only their own.
   */
  List<PooledWorker> trim(int room) {
    List<PooledWorker> evicted = new ArrayList<>();
    while (workers.size() > Math.min(cap, room)) {
      PooledWorker next =
          Collections.max(
              workers, byShare(PooledWorker::user).thenComparing(byShare(PooledWorker::session)));
      workers.remove(next);
      evicted.add(next);
    }
    return evicted;
  }

  List<PooledWorker> removeIf(Predicate<PooledWorker> condition) {
    List<PooledWorker> removed = workers.stream().filter(condition).toList();
    workers.removeAll(removed);
    return removed;
  }

  List<PooledWorker> all() {
    return List.copyOf(workers);
  }

  private Comparator<PooledWorker> byShare(Function<PooledWorker, @Nullable Object> owner) {
    Map<@Nullable Object, Integer> counts = new HashMap<>();
    workers.forEach(one -> counts.merge(owner.apply(one), 1, Integer::sum));
    return Comparator.comparingInt(one -> counts.getOrDefault(owner.apply(one), 0));
  }
}
