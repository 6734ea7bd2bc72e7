package dev.hearth.workers.caps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
class WorkerPermitsTest {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private long lastTask;

  @AfterEach
  void endThreads() {
    threads.shutdownNow();
  }

  @Test
  void whoHoldsTheMostIsTheFirstToWait() {
    WorkerPermits permits = new WorkerPermits(16);

    assertThat(takeAll(permits, "ada")).hasSize(12);
    assertThat(takeAll(permits, "grace")).hasSize(3);
    assertThat(takeAll(permits, "zoe")).hasSize(1);
  }

  @Test
  void aFreedPlaceGoesToTheUserWithTheFewest() throws Exception {
    WorkerPermits permits = new WorkerPermits(3);
    List<WorkerPermits.Permit> held = takeAll(permits, "ada");
    Future<WorkerPermits.Permit> more = waitFor(permits, task("ada"));
    Future<WorkerPermits.Permit> first = waitFor(permits, task("grace"));

    held.get(0).close();
    first.get();
    assertThat(more).isNotDone();
    held.get(1).close();
    more.get();
  }

  @Test
  void aCancelledWaitTakesNothingAndBlocksNobody() {
    WorkerPermits permits = new WorkerPermits(1);
    WorkerPermits.Permit held = takeAll(permits, "ada").get(0);
    Runnable cancelled =
        () -> {
          throw new IllegalStateException("cancelled");
        };

    assertThatThrownBy(() -> permits.take(task("ada"), cancelled)).hasMessage("cancelled");
    held.close();
    held.close();
    assertThat(takeAll(permits, "grace")).hasSize(1);
  }

  @Test
  void tasksThatWaitForEachOthersPlacesFinishInTurn() throws Exception {
    WorkerPermits permits = new WorkerPermits(16);
    CyclicBarrier allHoldOne = new CyclicBarrier(12);
    List<Future<?>> tasks = new ArrayList<>();
    for (int count = 0; count < 12; count++) {
      WorkerPermits.Claim claim = task("ada");
      tasks.add(
          threads.submit(
              () -> {
                List<WorkerPermits.Permit> held =
                    new ArrayList<>(List.of(permits.take(claim, () -> {})));
                allHoldOne.await();
                held.add(permits.take(claim, () -> {}));
                held.add(permits.take(claim, () -> {}));
                held.forEach(WorkerPermits.Permit::close);
                return null;
              }));
    }

    for (Future<?> task : tasks) {
      task.get();
    }
    assertThat(permits.free()).isEqualTo(16);
  }

  @Test
  void aTaskThatCanNeverFitIsRefusedWithoutTheLastPlace() {
    WorkerPermits permits = new WorkerPermits(8);
    WorkerPermits.Claim claim = task("ada");
    for (int operator = 0; operator < 7; operator++) {
      permits.take(claim, () -> {});
    }

    assertThatThrownBy(() -> permits.take(claim, () -> {}))
        .hasMessageContainingAll("hearth.workers.max-count is 8", "7 of them for this task");
    assertThat(takeAll(permits, "grace")).hasSize(1);
  }

  @Test
  void streamsAreNotWaitedForAndLeaveRoomForTheirOwnTasks() {
    WorkerPermits permits = new WorkerPermits(8);
    WorkerPermits.Claim stream = new WorkerPermits.Claim("ada", null, true);
    for (int count = 0; count < 6; count++) {
      permits.take(stream, () -> {});
    }

    assertThatThrownBy(() -> permits.take(stream, () -> {})).hasMessageContaining("max-count");
    permits.take(task("ada"), () -> {});
    assertThat(permits.free()).isEqualTo(1);
  }

  @Test
  void anyMixOfStackedTasksEndsWithinTheCap() throws Exception {
    Random random = new Random(11);
    for (int round = 0; round < 100; round++) {
      int cap = 1 + random.nextInt(12);
      WorkerPermits permits = new WorkerPermits(cap);
      AtomicInteger running = new AtomicInteger();
      List<Future<?>> tasks = new ArrayList<>();
      for (int count = 0; count < 10; count++) {
        WorkerPermits.Claim claim = task("user" + random.nextInt(3));
        int operators = 1 + random.nextInt(6);
        tasks.add(threads.submit(() -> runStacked(permits, claim, operators, running, cap)));
      }
      for (Future<?> task : tasks) {
        task.get();
      }
      assertThat(permits.free()).isEqualTo(cap);
    }
  }

  private static void runStacked(
      WorkerPermits permits,
      WorkerPermits.Claim claim,
      int operators,
      AtomicInteger running,
      int cap) {
    List<WorkerPermits.Permit> held = new ArrayList<>();
    try {
      while (held.size() < operators) {
        held.add(permits.take(claim, () -> {}));
        assertThat(running.incrementAndGet()).isLessThanOrEqualTo(cap);
        LockSupport.parkNanos(1);
      }
    } catch (Exception refusal) {
      assertThat(refusal).isInstanceOf(SparkException.class);
      assertThat(held).as("a task that holds nothing only waits").isNotEmpty();
    } finally {
      running.addAndGet(-held.size());
      held.forEach(WorkerPermits.Permit::close);
    }
  }

  private WorkerPermits.Claim task(String user) {
    return new WorkerPermits.Claim(user, ++lastTask, false);
  }

  private List<WorkerPermits.Permit> takeAll(WorkerPermits permits, String user) {
    List<WorkerPermits.Permit> taken = new ArrayList<>();
    for (var permit = permits.tryTake(task(user));
        permit != null;
        permit = permits.tryTake(task(user))) {
      taken.add(permit);
    }
    return taken;
  }

  private Future<WorkerPermits.Permit> waitFor(WorkerPermits permits, WorkerPermits.Claim claim)
      throws Exception {
    CountDownLatch waiting = new CountDownLatch(1);
    Future<WorkerPermits.Permit> permit =
        threads.submit(() -> permits.take(claim, waiting::countDown));
    waiting.await();
    return permit;
  }
}
