package dev.hearth.health;

import dev.hearth.spark.hooks.inventory.FileHooks;
import dev.hearth.spark.hooks.inventory.HealthHooks;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkContext;
import org.apache.spark.rpc.netty.MessageLoop;
import org.apache.spark.scheduler.AsyncEventQueue;

/**
 * The threads and pools of Spark's that queries need and that nothing restarts. They are tracked by
 * reference, so a user's thread with the same name is never mistaken for one.
 */
final class EssentialThreads {
  /** The listener queues that live as long as Spark. Others end with their last listener. */
  private static final Set<String> LASTING_QUEUES =
      Set.of("shared", "appStatus", "executorManagement", "eventLog");

  /** What to say of each part if it fails, and whether it still works. */
  private final Map<String, BooleanSupplier> parts = new LinkedHashMap<>();

  EssentialThreads(SparkContext context) {
    parts.put("the SparkContext has stopped", () -> !context.isStopped());
    watch(context.dagScheduler().eventProcessLoop().eventThread());
    if (context.cleaner().isDefined()) {
      watch(HealthHooks.CLEANER_THREAD.of(context.cleaner().get()));
    }
    for (AsyncEventQueue queue : HealthHooks.LISTENER_QUEUES.of(context.listenerBus())) {
      if (LASTING_QUEUES.contains(queue.name())) {
        watch(HealthHooks.LISTENER_THREAD.of(queue));
      }
    }
    watch("map outputs", HealthHooks.MAP_OUTPUT_POOL.of(context.env().mapOutputTracker()));
    Map<String, MessageLoop> loops =
        HealthHooks.MESSAGE_LOOPS.of(FileHooks.DISPATCHER.of(context.env().rpcEnv()));
    loops.forEach((endpoint, loop) -> watch(endpoint, (ThreadPoolExecutor) loop.threadpool()));
  }

  /** Describes the first part that has failed, if any. Only the watchdog's thread calls this. */
  Optional<String> failure() {
    return parts.entrySet().stream()
        .filter(part -> !part.getValue().getAsBoolean())
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private void watch(Thread thread) {
    parts.put("the thread '%s' has died".formatted(thread.getName()), thread::isAlive);
  }

  private void watch(String served, ThreadPoolExecutor pool) {
    parts.put("the dispatcher for %s has died".formatted(served), new Dispatching(pool));
  }

  /**
   * A dispatcher is an endless task in a pool, whose threads outlive it. Spark submits most of them
   * again after an error, so a pool that is idle for a moment is not dead.
   */
  private static final class Dispatching implements BooleanSupplier {
    private static final int IDLE_LOOKS = 4;

    private final ThreadPoolExecutor pool;
    private int idleLooks;

    Dispatching(ThreadPoolExecutor pool) {
      this.pool = pool;
    }

    @Override
    public boolean getAsBoolean() {
      idleLooks = pool.getActiveCount() > 0 || pool.isShutdown() ? 0 : idleLooks + 1;
      return idleLooks < IDLE_LOOKS;
    }
  }
}
