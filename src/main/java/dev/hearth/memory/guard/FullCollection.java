package dev.hearth.memory.guard;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Forces a full garbage collection. Java 17 ignores System.gc() while a thread is inside a native
 * compression codec, so the call is repeated until it has an effect.
 */
public final class FullCollection {
  private static final int ATTEMPTS = 20;
  private static final List<GarbageCollectorMXBean> OF_THE_WHOLE_HEAP =
      ManagementFactory.getGarbageCollectorMXBeans().stream()
          .filter(one -> one.getName().matches(".*(Old|MarkSweep|(?<!Minor )Cycles).*"))
          .toList();

  private FullCollection() {}

  /** Returns whether a full collection took place. */
  public static boolean run() {
    long before = collections();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      System.gc();
      if (collections() > before) {
        return true;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    return false;
  }

  private static long collections() {
    return OF_THE_WHOLE_HEAP.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
  }
}
