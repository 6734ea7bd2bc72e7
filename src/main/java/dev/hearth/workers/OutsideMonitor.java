package dev.hearth.workers;

import dev.hearth.common.Threads;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * Runs slow work while the caller's monitor is temporarily released.
 *
 * <p>{@code SparkEnv.createPythonWorker} is synchronized, and a hook cannot change that, so one
 * slow start would block all others. {@link Object#wait} does release a monitor, so the caller
 * waits on it while another thread does the work.
 */
public final class OutsideMonitor {
  private OutsideMonitor() {}

  /** An interrupt is passed on to the work, which must then end soon. */
  public static <T> T call(Object monitor, Supplier<T> work) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    Thread thread = Threads.start("hearth-worker-start", () -> run(work, outcome, monitor));
    boolean interrupted = false;
    synchronized (monitor) {
      while (!outcome.isDone()) {
        try {
          monitor.wait();
        } catch (InterruptedException e) {
          interrupted = true;
          thread.interrupt();
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    try {
      return outcome.join();
    } catch (CompletionException e) {
      throw SparkErrors.rethrow(Objects.requireNonNull(e.getCause()));
    }
  }

  private static <T> void run(Supplier<T> work, CompletableFuture<T> outcome, Object monitor) {
    try {
      outcome.complete(work.get());
    } catch (Throwable e) {
      outcome.completeExceptionally(e);
    }
    synchronized (monitor) {
      monitor.notifyAll();
    }
  }
}
