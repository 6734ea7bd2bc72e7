package dev.hearth.arrow;

import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ArrowHooks;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.python.BaseSliceArrowOutputProcessor;
import org.apache.spark.sql.execution.python.PythonArrowInput;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Handles the hooks in Spark's Python runners. */
final class RunnerHandlers {
  private RunnerHandlers() {}

  /** Writes the init message, and has the input buffers freed even if the task ends early. */
  static @Nullable Object open(Call call) {
    TaskContext task = TaskContext.get();
    if (ArrowHooks.WRITERS_RUNNER.of(call.self()) instanceof PythonArrowInput<?> runner
        && task != null) {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> release(runner));
    }
    InitMessage.write(call);
    return null;
  }

  /**
   * Spark sometimes takes the reader's whole batch in place of a slice. It then repeats the rows of
   * earlier slices, or later closes the batch while it is still being read. This always slices.
   */
  static ColumnarBatch nextSlice(Call call) {
    BaseSliceArrowOutputProcessor processor = call.self();
    int first = processor.currentRowIdx();
    VectorSchemaRoot slice = processor.getRoot();
    if (slice == processor.root()) {
      slice = slice.slice(first, processor.rowCount() - first);
      processor.currentRowIdx_$eq(processor.rowCount());
    }
    if (processor.prevRoot() != null) {
      processor.prevRoot().close();
    }
    processor.prevRoot_$eq(slice);
    processor.prevVectors_$eq(processor.getVectors(slice));
    return new ColumnarBatch(processor.prevVectors(), slice.getRowCount());
  }

  private static void release(PythonArrowInput<?> runner) {
    BufferAllocator allocator = runner.allocator();
    if (allocator.getAllocatedMemory() > 0) {
      runner.root().close();
    }
    allocator.close();
  }
}
