package dev.hearth.memory.guard;

import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.HookPlugin;
import dev.hearth.spark.hooks.inventory.MemoryHooks;
import java.util.Map;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.execution.arrow.ArrowConverters;

/**
 * Frees the off-heap buffers of a result's Arrow batch when its task is stopped while serializing
 * it. Spark closes the batch only on success.
 */
public final class UnsentBatches extends HookPlugin {
  @Override
  protected Map<Hook, Handler> handlers(SparkConf conf) {
    return Map.of(MemoryHooks.BATCH_WRITE, UnsentBatches::write);
  }

  private static Object write(Call call) {
    try {
      return call.proceed();
    } catch (Throwable e) {
      if (isForAResult()) {
        call.<ArrowRecordBatch>argument(1).close();
      }
      throw e;
    }
  }

  /**
   * Whether Spark's converter of results is the caller. Other callers close their own batches. The
   * frames above the hooked method belong to the hook, and are skipped.
   */
  private static boolean isForAResult() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .dropWhile(name -> !name.equals(MemoryHooks.BATCH_WRITE.owner()))
                    .dropWhile(MemoryHooks.BATCH_WRITE.owner()::equals)
                    .limit(1)
                    .anyMatch(name -> name.startsWith(ArrowConverters.class.getName() + "$Arrow")));
  }
}
