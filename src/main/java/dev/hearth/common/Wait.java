package dev.hearth.common;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Shows, until it is closed, what the calling thread's query waits for. */
public final class Wait implements AutoCloseable {
  /** Of a query's several waits, the first in this order is shown. */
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

  /** One for the JVM, since code on an executor has no bean to reach. */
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

  /** Those of this JVM. */
  public static List<Notice> open() {
    return OPEN.values().stream().distinct().toList();
  }

  @Override
  public void close() {
    OPEN.remove(this);
  }
}
