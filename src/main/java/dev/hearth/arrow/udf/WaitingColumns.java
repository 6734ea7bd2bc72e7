package dev.hearth.arrow.udf;

import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.Layout;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;

/**
 * A queue of the pass-through columns of the rows that Python is working on. They count as the
 * task's execution memory, and spill to disk under memory pressure.
 *
 * <p>A spill writes all that is in memory, so the files always hold the older rows. Spark requests
 * a spill while it holds the task's memory lock, perhaps from another thread. To avoid a deadlock,
 * memory is never acquired under this object's lock.
 */
final class WaitingColumns extends MemoryConsumer implements AutoCloseable {
  private record Held(Chunk chunk, long granted) {}

  private final TaskContext task;
  private final List<Layout> layouts;
  private final Deque<SpillFile> onDisk = new ArrayDeque<>();
  private final Deque<Held> inMemory = new ArrayDeque<>();

  WaitingColumns(TaskContext task, List<Layout> layouts) {
    super(task.taskMemoryManager(), MemoryMode.ON_HEAP);
    this.task = task;
    this.layouts = layouts;
  }

  /** The chunk must have rows. */
  void add(Chunk chunk) {
    long size = chunk.retainedSize();
    long granted = acquireMemory(size);
    synchronized (this) {
      inMemory.add(new Held(chunk, granted));
    }
    if (granted < size) {
      try {
        spill();
      } catch (IOException e) {
        throw SparkErrors.rethrow(e);
      }
    }
  }

  synchronized boolean isEmpty() {
    return onDisk.isEmpty() && inMemory.isEmpty();
  }

  synchronized Chunk remove() {
    SpillFile oldest = onDisk.peek();
    if (oldest == null) {
      Held held = inMemory.remove();
      freeMemory(held.granted());
      return held.chunk();
    }
    try {
      Chunk chunk = oldest.read(layouts);
      if (oldest.isExhausted()) {
        onDisk.remove().close();
      }
      return chunk;
    } catch (IOException e) {
      throw SparkErrors.rethrow(e);
    }
  }

  @Override
  public synchronized long spill(long size, MemoryConsumer trigger) throws IOException {
    if (inMemory.isEmpty()) {
      return 0;
    }
    SpillFile file = new SpillFile();
    onDisk.add(file);
    task.taskMetrics().incDiskBytesSpilled(file.write(inMemory.stream().map(Held::chunk).toList()));
    long released = releaseMemory();
    task.taskMetrics().incMemoryBytesSpilled(released);
    return released;
  }

  @Override
  public synchronized void close() {
    releaseMemory();
    onDisk.forEach(SpillFile::close);
    onDisk.clear();
  }

  private long releaseMemory() {
    long granted = inMemory.stream().mapToLong(Held::granted).sum();
    inMemory.clear();
    freeMemory(granted);
    return granted;
  }
}
