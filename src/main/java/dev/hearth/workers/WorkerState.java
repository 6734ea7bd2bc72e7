package dev.hearth.workers;

/** Whether a worker is serving a task, a planner or a stream, or waits to be reused. */
public enum WorkerState {
  BUSY,
  IDLE
}
