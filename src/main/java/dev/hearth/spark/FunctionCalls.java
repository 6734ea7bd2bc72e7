package dev.hearth.spark;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** Remembers which tasks have run Python. Running one again would repeat its side effects. */
public final class FunctionCalls {
  private static final Set<TaskContext> CALLERS =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private FunctionCalls() {}

  /** Notes that the task is about to run Python. Null stands for a thread that runs no task. */
  public static void note(@Nullable TaskContext task) {
    if (task != null) {
      CALLERS.add(task);
    }
  }

  public static boolean madeBy(TaskContext task) {
    return CALLERS.contains(task);
  }
}
