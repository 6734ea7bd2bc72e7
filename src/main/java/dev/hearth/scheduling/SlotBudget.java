package dev.hearth.scheduling;

/**
 * Decides when a task may start under a local master. A user with no running task may start one
 * even if all slots are taken, so nobody waits for another's stuck functions. Nobody starts a
 * second task until the total is below the number of slots again.
 *
 * @param slots how many tasks run at once when one user is alone
 * @param extra how many tasks may run beyond the slots
 */
record SlotBudget(int slots, int extra) {
  /**
   * @param needed one, or all the tasks of a barrier stage, which start together
   * @param own the user's running tasks
   * @param running everybody's
   */
  boolean admits(int needed, int own, int running) {
    return running + needed - slots <= (own == 0 ? extra : 0);
  }
}
