package dev.hearth.workers.caps;

import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.workers.Deadline;
import dev.hearth.workers.Failures;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Enforces hearth.workers.max-count: each busy worker needs a permit.
 *
 * <p>A user gets another permit only while holding fewer than three times as many as are free. So
 * one user takes three quarters at most, and whoever holds the most is the first to wait.
 *
 * <p>A task needs a permit for each of its Python operators at once, but asks for them one by one,
 * so tasks can deadlock. One of them may then exceed its user's share, or fails if that would take
 * the last permit.
 */
public final class WorkerPermits {
  private static final long HELD_PER_FREE = 3;

  /**
   * Who asks for a permit.
   *
   * @param task the task's attempt id, or null for a planner or a stream
   * @param lasting whether waiting for its release could deadlock: a stream never ends, and a
   *     barrier task waits for its siblings
   */
  public record Claim(String user, @Nullable Long task, boolean lasting) {}

  /** Closing it more than once does no harm. */
  public final class Permit implements AutoCloseable {
    private final Claim claim;

    private Permit(Claim claim) {
      this.claim = claim;
    }

    @Override
    public void close() {
      giveBack(this);
    }

    private long ofUser(List<Permit> permits) {
      return permits.stream().filter(other -> other.claim.user().equals(claim.user())).count();
    }

    private long ofTask(List<Permit> permits) {
      Long task = claim.task();
      return task == null
          ? 0
          : permits.stream().filter(other -> task.equals(other.claim.task())).count();
    }
  }

  private final int cap;
  private final List<Permit> held = new ArrayList<>();
  private final List<Permit> wanted = new ArrayList<>();

  public WorkerPermits(int cap) {
    this.cap = cap;
  }

  /** Null where {@link #take} might wait. */
  public synchronized @Nullable Permit tryTake(Claim claim) {
    Permit permit = new Permit(claim);
    if (!wanted.isEmpty() || !fitsBeside(held, permit)) {
      return null;
    }
    held.add(permit);
    return permit;
  }

  /**
   * Waits for as long as running work may still make room.
   *
   * @param cancellation throws once the permit is no longer wanted
   */
  public synchronized Permit take(Claim claim, Runnable cancellation) {
    Permit permit = new Permit(claim);
    wanted.add(permit);
    try {
      while (!isNext(permit) && !breaksDeadlock(permit)) {
        cancellation.run();
        wait(Deadline.SLICE_MILLIS);
      }
      held.add(permit);
      return permit;
    } catch (InterruptedException e) {
      throw SparkErrors.rethrow(e);
    } finally {
      wanted.remove(permit);
      notifyAll();
    }
  }

  public synchronized int free() {
    return cap - held.size();
  }

  private synchronized void giveBack(Permit permit) {
    held.remove(permit);
    notifyAll();
  }

  private boolean fitsBeside(List<Permit> taken, Permit permit) {
    return permit.ofUser(taken) < HELD_PER_FREE * (cap - taken.size());
  }

  /**
   * The user with the fewest permits goes first, and among their tasks the one that already holds
   * the most.
   */
  private boolean isNext(Permit permit) {
    return wanted.stream()
        .filter(one -> fitsBeside(held, one))
        .min(
            Comparator.<Permit>comparingLong(one -> one.ofUser(held))
                .thenComparingLong(one -> -one.ofTask(held)))
        .equals(Optional.of(permit));
  }

  /**
   * Whether this request may exceed its user's share to end a deadlock. Throws if it has to fail
   * instead.
   */
  private boolean breaksDeadlock(Permit permit) {
    List<Permit> neverFreed =
        held.stream().filter(one -> one.claim.lasting() || one.ofTask(wanted) > 0).toList();
    if (wanted.stream().anyMatch(one -> fitsBeside(neverFreed, one))) {
      return false;
    }
    Comparator<Permit> holdings =
        Comparator.<Permit>comparingLong(one -> one.ofUser(held))
            .thenComparingLong(one -> one.ofTask(held));
    if (!wanted.stream().max(holdings).equals(Optional.of(permit))) {
      return false;
    }
    if (permit.claim.lasting() || cap - neverFreed.size() <= 1) {
      throw Failures.raise(
          ("There is no room for another Python worker: hearth.workers.max-count is %d, and this "
                  + "user holds %d, %d of them for this task. Each Python operator of a running "
                  + "task needs one, and so does a stream. Use fewer at once, or raise the cap.")
              .formatted(cap, permit.ofUser(held), permit.ofTask(held)));
    }
    return free() > 1;
  }
}
