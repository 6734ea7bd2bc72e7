package dev.hearth.workers.output;

import static dev.hearth.workers.WorkerRequests.ADA;
import static org.assertj.core.api.Assertions.assertThat;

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

    assertThat(lines.read(ADA, 0, 10)).isEqualTo(new OutputPage(List.of(line("quiet")), 1, 0));
    int kept = lines.drain().values().stream().mapToInt(page -> page.lines().size()).sum();
    assertThat(kept * 20_000).isBetween(8 << 20, 16 << 20);
  }

  @Test
  void linesLostOnTheWayAreCountedOnce() {
    lines.add(ADA, line("a"));
    lines.skip(ADA, 5);
    lines.add(ADA, line("b"));

    assertThat(lines.read(ADA, 0, 1)).isEqualTo(new OutputPage(List.of(line("a")), 1, 0));
    assertThat(lines.read(ADA, 1, 9)).isEqualTo(new OutputPage(List.of(line("b")), 7, 5));
    assertThat(lines.read(ADA, 7, 9)).isEqualTo(new OutputPage(List.of(), 7, 0));
  }

  @Test
  void aCursorFromBeforeARestartReadsFromTheStart() {
    lines.add(ADA, line("a"));

    assertThat(lines.read(ADA, 99, 9).lines()).containsExactly(line("a"));
  }

  private static OutputLine line(String text) {
    return new OutputLine(Instant.EPOCH, "stdout", text);
  }
}
