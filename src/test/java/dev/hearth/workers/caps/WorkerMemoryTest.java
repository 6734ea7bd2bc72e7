package dev.hearth.workers.caps;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class WorkerMemoryTest {
  private static WorkerMemory<String> held(String user, boolean idle, long mebibytes) {
    return new WorkerMemory<>(user + mebibytes, user, idle, mebibytes << 20);
  }

  @Test
  void theLargestOfTheUserWhoHoldsTheMostGoes() {
    var large =
        List.of(
            held("ada", false, 900),
            held("ada", false, 800),
            held("grace", false, 1000),
            held("zoe", true, 200));

    assertThat(WorkerMemory.victimsAmong(large))
        .extracting(WorkerMemory::worker)
        .containsExactly("ada900");
  }

  @Test
  void idleWorkersGoInsteadIfThatHelps() {
    var large = List.of(held("ada", false, 900), held("grace", true, 300), held("zoe", true, 200));

    assertThat(WorkerMemory.victimsAmong(large))
        .extracting(WorkerMemory::worker)
        .containsExactly("grace300", "zoe200");
  }
}
