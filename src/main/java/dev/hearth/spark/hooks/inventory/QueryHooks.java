package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;

/** Hooks for the query history, and for adding a worker's last output to its error. */
public final class QueryHooks {
  public static final Hook TASK =
      new Hook(
          "org.apache.spark.scheduler.Task",
          "Object run(long, int, MetricsSystem, int, Map, Option)",
          "a function's error lacks the last lines that its worker printed");

  public static final Hook PYTHON_PLANNER =
      new Hook(
          "org.apache.spark.sql.execution.python.PythonPlannerRunner",
          "Object runInPython(boolean)",
          "a schema request that runs Python is not listed, and its error lacks what it printed");

  public static final Hook SUBMIT_TASKS =
      new Hook(
          "org.apache.spark.scheduler.TaskSchedulerImpl",
          "void submitTasks(TaskSet)",
          "a schema request that runs a job is not listed. A listener hears of it too late");

  public static final Hook INTERRUPT_SESSION =
      new Hook(
          "org.apache.spark.sql.connect.service.SessionHolder",
          "Seq interruptAll()",
          "interrupting a session leaves its schema requests running");

  private QueryHooks() {}
}
