package dev.hearth.memory.guard;

import dev.hearth.spark.Bridge;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;

/** The Spark plugin that puts tasks under a guard, and sends its verdicts to the driver. */
public final class MemoryPlugin implements SparkPlugin {
  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Object receive(Object message) {
        Bridge.get(PendingVerdicts.class).add((PendingVerdicts.Notice) message);
        return true;
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new GuardedTasks();
  }
}
