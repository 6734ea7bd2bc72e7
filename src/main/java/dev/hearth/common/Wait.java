package dev.hearth.common;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Marks the calling thread's query as waiting, for the admin API, until this is closed. */
public final class Wait implements AutoCloseable {
  /** If a query waits for several things, the admin API shows the first in this order. */
  public enum Reason {
    ENVIRONMENT,
    CLIENT,
    WORKER,
    QUOTA,
    SLOT,
    DATA
  }

  /** One wait of one query. */
  public record Notice(String queryId, Reason reason, String detail) implements Serializable {}

  /** Static, because executors have no CDI beans. */
  private static final Map<Wait, Notice> OPEN = new ConcurrentHashMap<>();

  private Wait() {}

  /**
   * Does nothing on a thread that works for no query.
   *
   * @param detail a sentence that every viewer may see
   */
  public static Wait begin(Reason reason, String detail) {
    Wait wait = new Wait();
    CurrentQuery.id().ifPresent(id -> OPEN.put(wait, new Notice(id, reason, detail)));
    return wait;
  }

  /** The waits in progress in this JVM. */
  public static List<Notice> open() {
    return OPEN.values().stream().distinct().toList();
  }

  @Override
  public void close() {
    OPEN.remove(this);
  }
}
