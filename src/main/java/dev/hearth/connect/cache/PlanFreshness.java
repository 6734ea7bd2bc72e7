package dev.hearth.connect.cache;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Tells the caches whether any session has changed the tables that a plan reads. */
public interface PlanFreshness {
  /** Whether its tables and views are still defined as they were when it was analyzed. */
  boolean hasCurrentDefinitions(LogicalPlan plan);

  /** Whether nothing has been written to its tables since this key of the data cache was made. */
  boolean hasCurrentRows(LogicalPlan key);
}
