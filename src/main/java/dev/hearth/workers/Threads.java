package dev.hearth.workers;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pool's own threads. They inherit nothing from the task or request that starts them. */
final class Threads {
  private static final Logger LOG = LoggerFactory.getLogger(Threads.class);

  /** Work that may fail. */
  interface Chore {
    void run() throws Exception;
  }

  private Threads() {}

  static void start(String name, Runnable body) {
    create(name, body).start();
  }

  /** Runs the chore now and then again after each pause. A run of failures is logged once. */
  static ScheduledExecutorService repeat(String name, Duration pause, Chore chore) {
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(body -> create(name, body));
    AtomicBoolean failing = new AtomicBoolean();
    Runnable guarded =
        () -> {
          try {
            chore.run();
            failing.set(false);
          } catch (Exception e) {
            if (!failing.getAndSet(true) && !timer.isShutdown()) {
              LOG.warn("{} failed, and will try again", name, e);
            }
          }
        };
    var unused = timer.scheduleWithFixedDelay(guarded, 0, pause.toNanos(), TimeUnit.NANOSECONDS);
    return timer;
  }

  private static Thread create(String name, Runnable body) {
    Thread thread = new Thread(null, body, name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Threads.class.getClassLoader());
    return thread;
  }
}
