package dev.hearth.workers.output;

import static dev.hearth.workers.WorkerRequests.ADA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hearth.common.SessionId;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecentLinesTest {
  private final RecentLines lines = new RecentLines();

  @Test
  void manyFloodsStayWithinTheBoundAndTakeNothingFromAQuietSession() {
    lines.add(ADA, line("quiet"));
    OutputLine loud = line("x".repeat(10_000));
    for (int count = 0; count < 10_000; count++) {
      lines.add(new SessionId("loud", "s" + count % 100), loud);
    }

    assertThat(lines.read(ADA, 0, 10).lines()).containsExactly(line("quiet"));
    int kept = lines.drain().values().stream().mapToInt(page -> page.lines().size()).sum();
    assertThat(kept * 20_000).isBetween(8 << 20, 16 << 20);
  }

  @Test
  void linesLostOnTheWayAreCountedOnce() {
    lines.add(ADA, line("a"));
    lines.skip(ADA, 5);
    lines.add(ADA, line("b"));

    long first = lines.read(ADA, 0, 1).next();
    long last = first + 6;
    assertThat(lines.read(ADA, 0, 1)).isEqualTo(new OutputPage(List.of(line("a")), first, 0));
    assertThat(lines.read(ADA, first, 9)).isEqualTo(new OutputPage(List.of(line("b")), last, 5));
    assertThat(lines.isFromBeforeRestart(first)).isFalse();
    assertThat(lines.read(ADA, last, 9)).isEqualTo(new OutputPage(List.of(), last, 0));
  }

  @Test
  void aCursorFromBeforeARestartReadsFromTheStart() {
    long ofNoLine = lines.read(ADA, 0, 9).next();
    lines.add(ADA, line("old"));
    long ofALine = lines.read(ADA, ofNoLine, 9).next();
    long now = System.currentTimeMillis();
    await().until(() -> System.currentTimeMillis() > now + 1);
    RecentLines restarted = new RecentLines();
    restarted.add(ADA, line("a"));
    restarted.add(ADA, line("b"));

    for (long cursor : List.of(ofNoLine, ofALine)) {
      assertThat(restarted.read(ADA, cursor, 9).lines()).containsExactly(line("a"), line("b"));
      assertThat(restarted.isFromBeforeRestart(cursor)).isTrue();
      assertThat(lines.isFromBeforeRestart(cursor)).isFalse();
    }
  }

  private static OutputLine line(String text) {
    return new OutputLine(Instant.EPOCH, "stdout", text, null, "");
  }
}
