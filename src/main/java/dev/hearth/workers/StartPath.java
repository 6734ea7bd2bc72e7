package dev.hearth.workers;

/** How a worker was started. */
public enum StartPath {
  /** Forked from a process that had already done the imports. */
  WARM,
  /** The start had to wait for a new interpreter, either the worker itself or its fork server. */
  COLD
}
