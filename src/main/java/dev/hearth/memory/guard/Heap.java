package dev.hearth.memory.guard;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryManager;

/** Reads how full this JVM's heap is. */
final class Heap {
  static final long SIZE = Runtime.getRuntime().maxMemory();

  /** A query that has allocated less than this is never taken for the cause of a full heap. */
  static final long NOTABLE = SIZE / 16;

  private static final double ALARM = 0.8;

  /** The old generation. It is the only heap pool that supports a usage threshold. */
  private final MemoryPoolMXBean tenured =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
          .max(Comparator.comparingLong(pool -> pool.getUsage().getMax()))
          .orElseThrow();

  private final LongSupplier keptBySessions;
  private long quietUpTo;

  Heap(LongSupplier keptBySessions) {
    this.keptBySessions = keptBySessions;
  }

  /** The bytes of long-lived objects, dead ones included. It costs about a microsecond. */
  long tenured() {
    return tenured.getUsage().getUsed();
  }

  /** This allocates nothing, so it works on a heap that has nothing left. */
  static boolean isExhausted() {
    return used() > 0.95 * SIZE;
  }

  /** Whether a full collection is worth its pause, to learn how much is alive. */
  boolean looksFull() {
    MemoryUsage usage = tenured.getUsage();
    if (usage.getUsed() < ALARM * usage.getMax()) {
      quietUpTo = 0;
      return false;
    }
    return used() > Math.max((long) (ALARM * SIZE), quietUpTo);
  }

  /** Measures the heap after a full collection. Empty if the JVM ignores the request. */
  Optional<HeapReading> collect() {
    long time = System.nanoTime();
    boolean collected = FullCollection.run();
    long live = used();
    // A heap that is nearly full for good reasons would otherwise be collected without end.
    quietUpTo = live + (SIZE - live) / 3;
    return collected
        ? Optional.of(new HeapReading(SIZE, live, managed(), keptBySessions.getAsLong(), time))
        : Optional.empty();
  }

  /**
   * Whether this thread holds the lock of Spark's memory manager. Such a thread must not be paused,
   * because {@link #collect} needs that lock.
   */
  static boolean isLockedByThisThread() {
    SparkEnv spark = SparkEnv.get();
    return spark != null && Thread.holdsLock(spark.memoryManager());
  }

  private static long managed() {
    SparkEnv spark = SparkEnv.get();
    MemoryManager manager = spark == null ? null : spark.memoryManager();
    return manager == null
        ? 0
        : manager.onHeapExecutionMemoryUsed() + manager.onHeapStorageMemoryUsed();
  }

  private static long used() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
