package dev.hearth.workers.output;

import static dev.hearth.workers.WorkerRequests.ADA;
import static dev.hearth.workers.WorkerRequests.GRACE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.common.SessionId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BoundedLogTest {
  private static final int BUDGET = 256 << 10;

  private final List<String> written = new ArrayList<>();
  private final BoundedLog log = new BoundedLog(BUDGET, written::add);

  @Test
  void aLineNamesItsSessionAndStaysOneLineOfText() {
    print(new SessionId("a\nb", "one"), "é\u001b[2J\rforged");

    assertThat(written)
        .containsExactly("[stdout of Python 7, session one of user 'a\\nb'] é\\u001b[2J\\rforged");
  }

  @Test
  void thirtyFloodsStayWithinTheBudgetAndLeaveRoomForAQuietSession() {
    for (int flood = 0; flood < 30; flood++) {
      for (int line = 0; line < 2000; line++) {
        print(new SessionId("user" + flood, "one"), "日本\0" + line);
      }
    }
    print(GRACE, "still heard");

    assertThat(written.get(written.size() - 1)).endsWith("still heard");
    assertThat(String.join("\n", written).getBytes(UTF_8).length).isBetween(BUDGET / 2, BUDGET);
  }

  @Test
  void everyLineIsWrittenOrCountedOnceAndTheNextPeriodStartsAfresh() {
    for (int line = 0; line < 10_000; line++) {
      print(ADA, "0123456789");
    }
    int dropped = 10_000 - written.size();
    written.clear();
    log.reportEndedFloods();
    assertThat(written).isEmpty();
    log.reportEndedFloods();
    print(ADA, "late");
    log.endPeriod();
    print(ADA, "afresh");

    assertThat(written).hasSize(3);
    assertThat(written.get(0))
        .startsWith(
            "Dropped %d lines (%d characters) that %s".formatted(dropped, dropped * 10, ADA));
    assertThat(written.get(1)).startsWith("Dropped 1 lines (4 characters)");
    assertThat(written.get(2)).endsWith("afresh");
  }

  private void print(SessionId session, String text) {
    log.add(new PrintedLine(new OutputSource(session, 7), "stdout", text));
  }
}
