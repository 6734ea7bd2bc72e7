package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.PrivateField;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.spark.rpc.netty.MessageLoop;
import org.apache.spark.scheduler.AsyncEventQueue;

/** What notices that a thread of Spark's has died. */
public final class HealthHooks {
  public static final PrivateField<Thread> CLEANER_THREAD =
      new PrivateField<>(
          "org.apache.spark.ContextCleaner",
          "Thread cleaningThread",
          "a server whose cleaner has died fills its disk, and looks healthy");

  public static final PrivateField<List<AsyncEventQueue>> LISTENER_QUEUES =
      new PrivateField<>(
          "org.apache.spark.scheduler.LiveListenerBus",
          "CopyOnWriteArrayList queues",
          "the listener bus's threads cannot be found");

  public static final PrivateField<Thread> LISTENER_THREAD =
      new PrivateField<>(
          "org.apache.spark.scheduler.AsyncEventQueue",
          "Thread dispatchThread",
          "a server whose listeners hear nothing looks healthy");

  public static final PrivateField<ThreadPoolExecutor> MAP_OUTPUT_POOL =
      new PrivateField<>(
          "org.apache.spark.MapOutputTrackerMaster",
          "ThreadPoolExecutor threadpool",
          "a server whose executors cannot read a shuffle looks healthy");

  public static final PrivateField<Map<String, MessageLoop>> MESSAGE_LOOPS =
      new PrivateField<>(
          "org.apache.spark.rpc.netty.Dispatcher",
          "ConcurrentMap endpoints",
          "a server that delivers no message to its scheduler looks healthy");

  private HealthHooks() {}
}
