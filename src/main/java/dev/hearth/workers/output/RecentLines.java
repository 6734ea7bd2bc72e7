package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The latest lines of each session, bounded in bytes per session and in total. When the total is
 * exceeded, the largest session loses its oldest lines.
 */
public final class RecentLines {
  private static final long SESSION_BYTES = 1 << 20;
  private static final long TOTAL_BYTES = 16 << 20;

  /** The heap that a line takes apart from its characters. */
  private static final int LINE_BYTES = 120;

  private record Numbered(long number, OutputLine line) {}

  private static final class Held {
    final Deque<Numbered> lines = new ArrayDeque<>();

    /** Numbers count up from the time, so no cursor from before these lines is one of them. */
    final long origin = micros();

    long lastNumber = origin;
    long bytes;
  }

  private final Map<SessionId, Held> sessions = new HashMap<>();
  private final long started = micros();
  private long totalBytes;

  public synchronized void add(SessionId session, OutputLine line) {
    Held held = sessions.computeIfAbsent(session, id -> new Held());
    held.lines.add(new Numbered(++held.lastNumber, line));
    held.bytes += bytesOf(line);
    totalBytes += bytesOf(line);
    shrink(held, SESSION_BYTES);
    while (totalBytes > TOTAL_BYTES) {
      Held largest = Collections.max(sessions.values(), Comparator.comparingLong(one -> one.bytes));
      // Free a quarter at once, so that the search for the largest session is rare.
      shrink(largest, largest.bytes * 3 / 4);
    }
  }

  /** Advances the cursor for lines that an executor had to drop. */
  public synchronized void skip(SessionId session, long count) {
    sessions.computeIfAbsent(session, id -> new Held()).lastNumber += count;
  }

  /** Reads the lines after a cursor, or from the beginning if it belongs to other lines. */
  public synchronized OutputPage read(SessionId session, long after, int maxLines) {
    Held held = sessions.get(session);
    if (held == null) {
      return new OutputPage(List.of(), started, 0);
    }
    long from = after < held.origin || after > held.lastNumber ? held.origin : after;
    List<Numbered> page =
        held.lines.stream().filter(one -> one.number() > from).limit(maxLines).toList();
    long next = page.size() == maxLines ? page.get(maxLines - 1).number() : held.lastNumber;
    return new OutputPage(
        page.stream().map(Numbered::line).toList(), next, next - from - page.size());
  }

  /** Whether an earlier run of the server gave out this cursor. */
  public boolean isFromBeforeRestart(long cursor) {
    return 0 < cursor && cursor < started;
  }

  public synchronized void forget(SessionId session) {
    Held held = sessions.remove(session);
    totalBytes -= held == null ? 0 : held.bytes;
  }

  /** Removes and returns all lines. */
  synchronized Map<SessionId, OutputPage> drain() {
    Map<SessionId, OutputPage> all = new HashMap<>();
    sessions.keySet().forEach(session -> all.put(session, read(session, 0, Integer.MAX_VALUE)));
    all.keySet().forEach(this::forget);
    return all;
  }

  private void shrink(Held held, long bytes) {
    while (held.bytes > bytes) {
      long freed = bytesOf(held.lines.remove().line());
      held.bytes -= freed;
      totalBytes -= freed;
    }
  }

  private static long micros() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  private static long bytesOf(OutputLine line) {
    return LINE_BYTES + 2L * line.text().length();
  }
}
