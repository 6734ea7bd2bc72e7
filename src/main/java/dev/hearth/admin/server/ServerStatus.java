package dev.hearth.admin.server;

import dev.hearth.engine.Engine;
import dev.hearth.workers.caps.MachineMemory;
import dev.hearth.workers.setup.WorkersConfig;
import io.quarkus.runtime.configuration.MemorySize;
import jakarta.inject.Singleton;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.nio.file.Path;
import java.util.Locale;

/** Reads what the console warns of: a drain, and memory that is running out. */
@Singleton
final class ServerStatus {
  /** Where the heap's guard begins to stop queries. */
  private static final double LOW_HEAP = 0.75;

  /** Room for about two more workers. */
  private static final long LOW_HEADROOM_BYTES = 256L << 20;

  private final Engine engine;
  private final MachineMemory machine;

  ServerStatus(Engine engine, WorkersConfig workers) {
    this.engine = engine;
    this.machine =
        new MachineMemory(
            Path.of("/"),
            workers.minFreeMemory().stream().mapToLong(MemorySize::asLongValue).findAny());
  }

  StatusView read() {
    long heap = Runtime.getRuntime().maxMemory();
    long live =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .mapToLong(ServerStatus::liveBytes)
            .sum();
    return new StatusView(
        engine.state().name().toLowerCase(Locale.ROOT),
        heap,
        live,
        live > LOW_HEAP * heap,
        machine.headroomBytes() < LOW_HEADROOM_BYTES);
  }

  // Current usage includes garbage, and usage after the last GC may be stale, so take the smaller.
  private static long liveBytes(MemoryPoolMXBean pool) {
    return Math.min(pool.getUsage().getUsed(), pool.getCollectionUsage().getUsed());
  }
}
