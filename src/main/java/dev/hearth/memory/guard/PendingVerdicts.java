package dev.hearth.memory.guard;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Holds a verdict on the driver until its task's failure arrives, a moment later. */
public final class PendingVerdicts {
  /** What an executor sends. */
  record Notice(long taskId, Verdict verdict) implements Serializable {}

  private final Map<Long, Verdict> byTask = new ConcurrentHashMap<>();

  void add(Notice notice) {
    byTask.put(notice.taskId(), notice.verdict());
  }

  public Optional<Verdict> take(long taskId) {
    return Optional.ofNullable(byTask.remove(taskId));
  }
}
