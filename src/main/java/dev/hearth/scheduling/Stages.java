package dev.hearth.scheduling;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.scheduler.Pool;
import org.apache.spark.scheduler.Schedulable;
import org.apache.spark.scheduler.TaskSetManager;

/** Lists the task scheduler's stages. Call it only under the scheduler's lock. */
final class Stages {
  private Stages() {}

  /**
   * Every stage that runs or waits. Spark's sorted queue leaves out those that have launched all
   * their tasks or were cancelled, although they still hold slots.
   */
  static List<TaskSetManager> in(Pool pool) {
    return below(pool).toList();
  }

  private static Stream<TaskSetManager> below(Schedulable node) {
    return node instanceof TaskSetManager stage
        ? Stream.of(stage)
        : node.schedulableQueue().stream().flatMap(Stages::below);
  }
}
