package dev.hearth.workers.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.SafeText;
import dev.hearth.common.SessionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes printed lines to the server's log, up to a budget of bytes per period for all sessions
 * together, and reports how much it dropped.
 *
 * <p>A session that exhausts its share is called a flood. The first flood gets half of the budget,
 * and each further one a smaller part of the rest. After n floods, 1/(n + 1) of the budget is still
 * left for sessions that print little.
 */
final class BoundedLog {
  /** One session's use of the current period. */
  private static final class Share {
    long usedBytes;
    boolean exhausted;
    long droppedLines;
    long droppedCharacters;
    boolean droppedLately;
  }

  private final long bytesPerPeriod;
  private final Consumer<String> log;
  private final Map<@Nullable SessionId, Share> shares = new HashMap<>();
  private long usedBytes;
  private int floods;

  BoundedLog(long bytesPerPeriod, Consumer<String> log) {
    this.bytesPerPeriod = bytesPerPeriod;
    this.log = log;
  }

  /** Writes outside the lock, so that a slow log never holds up a line that is dropped. */
  void add(PrintedLine line) {
    String entry = admit(line);
    if (entry != null) {
      log.accept(entry);
    }
  }

  /** Reports each flood that has dropped nothing since the last call. */
  void reportEndedFloods() {
    takeReports(false).forEach(log);
  }

  /** Reports every flood, and gives all sessions a new share. */
  void endPeriod() {
    takeReports(true).forEach(log);
  }

  private synchronized @Nullable String admit(PrintedLine line) {
    OutputSource source = line.source();
    Share share = shares.computeIfAbsent(source.session(), session -> new Share());
    if (!share.exhausted) {
      String entry =
          "[%s of Python %d, %s] %s"
              .formatted(
                  line.stream(),
                  source.pid(),
                  name(source.session()),
                  SafeText.escape(line.text()));
      long size = entry.getBytes(UTF_8).length + 1L;
      if ((share.usedBytes + size) * (floods + 1) <= bytesPerPeriod - usedBytes - size) {
        share.usedBytes += size;
        usedBytes += size;
        return entry;
      }
      share.exhausted = true;
      floods++;
    }
    share.droppedLines++;
    share.droppedCharacters += line.text().length();
    share.droppedLately = true;
    return null;
  }

  private synchronized List<String> takeReports(boolean periodEnds) {
    List<String> reports = new ArrayList<>();
    shares.forEach(
        (session, share) -> {
          if (share.droppedLines > 0 && (periodEnds || !share.droppedLately)) {
            reports.add(
                "Dropped %d lines (%d characters) that %s printed past its share of hearth.workers.max-output"
                    .formatted(share.droppedLines, share.droppedCharacters, name(session)));
            share.droppedLines = 0;
            share.droppedCharacters = 0;
          }
          share.droppedLately = false;
        });
    if (periodEnds) {
      shares.clear();
      usedBytes = 0;
      floods = 0;
    }
    return reports;
  }

  private static String name(@Nullable SessionId session) {
    return session == null ? "the server" : session.toString();
  }
}
