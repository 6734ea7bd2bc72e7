package dev.hearth.workers;

import java.util.HashMap;
import java.util.Map;

/**
 * The variables that one worker gets on top of {@link BaseVariables}. Both maps are fresh copies,
 * which the start may change.
 *
 * @param session the session's variables, without those that Spark overrides or that equal the
 *     inherited value. {@code PYTHONPATH} holds only the session's own entries
 * @param spark the variables that Spark's runner has set
 */
public record WorkerVariables(Map<String, String> session, Map<String, String> spark) {

  public static WorkerVariables of(WorkerRequest request, BaseVariables base) {
    Map<String, String> spark = new HashMap<>(request.sparkVariables());
    // For an installed data source, Spark puts the path of the driver's PySpark here. That path may
    // not exist on an executor.
    spark.remove(BaseVariables.PYTHON_PATH);
    spark.keySet().removeIf(base::isFixed);

    Map<String, String> session = new HashMap<>(request.spec().variables());
    session.keySet().removeIf(name -> base.isFixed(name) || spark.containsKey(name));
    session.entrySet().removeIf(entry -> entry.getValue().equals(base.inherited(entry.getKey())));
    session.remove(BaseVariables.PYTHON_PATH, "");
    return new WorkerVariables(session, spark);
  }

  public Map<String, String> all() {
    Map<String, String> all = new HashMap<>(session);
    all.putAll(spark);
    return all;
  }

  @Override
  public String toString() {
    return "WorkerVariables[" + (session.size() + spark.size()) + " variables]";
  }
}
