package dev.hearth.scheduling;

import dev.hearth.common.Stopwatch;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The threads and jobs that work for one Connect request, so that all can be stopped. An
 * interrupted thread that waits for a Python planner kills it, and a cancelled task's worker is
 * killed too.
 */
final class RequestWork {
  /** Code may swallow an interrupt. It gets this long to clean up before the next one. */
  private static final Duration INTERRUPT_PAUSE = Duration.ofSeconds(2);

  private final Runnable cancelJobs;
  private final Set<Thread> threads = new HashSet<>();
  private @Nullable Exception reason;
  private @Nullable Stopwatch lastInterrupt;

  RequestWork(Runnable cancelJobs) {
    this.cancelJobs = cancelJobs;
  }

  /** Makes the calling thread part of this request, until it calls {@link #leave}. */
  synchronized void join() {
    threads.add(Thread.currentThread());
    if (isStopped()) {
      Thread.currentThread().interrupt();
    }
  }

  /** Removes the calling thread and clears its interrupt, since a pool may reuse it. */
  synchronized void leave() {
    threads.remove(Thread.currentThread());
    if (isStopped()) {
      var unused = Thread.interrupted();
      // The thread may have submitted a job since the others were cancelled.
      cancelJobs.run();
    }
  }

  /** Stops the work. The client gets this error in place of an InterruptedException. */
  synchronized void cancel(Exception why) {
    if (reason == null) {
      reason = why;
    }
    stop();
  }

  /** Interrupts the threads and cancels the jobs, at most once in each INTERRUPT_PAUSE. */
  synchronized void stop() {
    if (lastInterrupt == null || lastInterrupt.hasRun(INTERRUPT_PAUSE)) {
      lastInterrupt = Stopwatch.start();
      threads.forEach(Thread::interrupt);
      cancelJobs.run();
    }
  }

  synchronized boolean isStopped() {
    return lastInterrupt != null;
  }

  synchronized Optional<Exception> reason() {
    return Optional.ofNullable(reason);
  }
}
