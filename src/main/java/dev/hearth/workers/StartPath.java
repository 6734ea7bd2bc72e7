package dev.hearth.workers;

/** How a worker came to be. */
public enum StartPath {
  /** Forked from a process that had already done the imports. */
  WARM,
  /** It waited for a new interpreter: its own, or a new fork server's. */
  COLD
}
