package dev.hearth.commit;

import dev.hearth.spark.hooks.SparkErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Shared and exclusive locks on {@link LockNames}, granted in the order of arrival. A thread's own
 * locks never block it, and a thread that holds one does not queue behind those that wait.
 */
public final class Locks {
  private static final Duration MAX_WAIT = Duration.ofMinutes(30);

  private final List<Lock> queue = new ArrayList<>();

  /** A lock that is held or awaited. */
  public final class Lock implements AutoCloseable {
    private final List<String> places;
    private final boolean exclusive;
    private @Nullable Thread owner = Thread.currentThread();
    private boolean granted;
    private Runnable repair = () -> {};

    private Lock(Collection<String> places, boolean exclusive) {
      this.places = List.copyOf(places);
      this.exclusive = exclusive;
    }

    /**
     * Keeps the places locked because they hold half of a change. Whoever needs one of them next
     * runs the repair, and gets its error if it fails.
     */
    void abandon(Runnable repair) {
      synchronized (Locks.this) {
        this.repair = repair;
        owner = null;
        Locks.this.notifyAll();
      }
    }

    @Override
    public void close() {
      synchronized (Locks.this) {
        if (owner == Thread.currentThread()) {
          queue.remove(this);
          Locks.this.notifyAll();
        }
      }
    }

    private boolean conflictsWith(Lock other) {
      return owner != other.owner
          && (exclusive || other.exclusive)
          && places.stream()
              .anyMatch(one -> other.places.stream().anyMatch(two -> LockNames.overlap(one, two)));
    }
  }

  Locks() {}

  Lock acquire(Collection<String> places, boolean exclusive) {
    Lock lock = new Lock(places, exclusive);
    synchronized (this) {
      queue.add(lock);
    }
    try {
      for (Lock abandoned = await(lock); abandoned != null; abandoned = await(lock)) {
        repair(abandoned);
      }
      return lock;
    } catch (Throwable e) {
      lock.close();
      throw SparkErrors.rethrow(e);
    }
  }

  /** For what an earlier run of the server has left half done. */
  synchronized void addAbandoned(Collection<String> places, Runnable repair) {
    Lock lock = new Lock(places, true);
    lock.granted = true;
    queue.add(lock);
    lock.abandon(repair);
  }

  synchronized boolean isAbandoned(Collection<String> places) {
    Lock probe = new Lock(places, true);
    return queue.stream().anyMatch(lock -> lock.owner == null && lock.conflictsWith(probe));
  }

  private static void repair(Lock abandoned) {
    try (abandoned) {
      try {
        abandoned.repair.run();
      } catch (Throwable e) {
        abandoned.abandon(abandoned.repair);
        throw e;
      }
    }
  }

  /** Grants the lock and returns null, or hands this thread an abandoned one that is in its way. */
  private synchronized @Nullable Lock await(Lock lock) throws InterruptedException {
    long deadline = System.nanoTime() + MAX_WAIT.toNanos();
    for (List<Lock> blockers = blockers(lock); !blockers.isEmpty(); blockers = blockers(lock)) {
      for (Lock blocker : blockers) {
        if (blocker.owner == null) {
          blocker.owner = Thread.currentThread();
          return blocker;
        }
      }
      if (System.nanoTime() - deadline >= 0) {
        throw TableErrors.busy(lock.places.get(0), MAX_WAIT);
      }
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    lock.granted = true;
    return null;
  }

  private List<Lock> blockers(Lock lock) {
    boolean holdsOne = queue.stream().anyMatch(other -> other.granted && other.owner == lock.owner);
    int position = holdsOne ? 0 : queue.indexOf(lock);
    List<Lock> blockers = new ArrayList<>();
    for (int index = 0; index < queue.size(); index++) {
      Lock other = queue.get(index);
      if ((other.granted || index < position) && other.conflictsWith(lock)) {
        blockers.add(other);
      }
    }
    return blockers;
  }
}
