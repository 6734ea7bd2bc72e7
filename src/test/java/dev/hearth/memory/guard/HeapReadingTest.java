package dev.hearth.memory.guard;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapReadingTest {
  private static HeapReading of(long live, long managed, long kept) {
    return new HeapReading(1000, live, managed, kept, 0);
  }

  @Test
  void memoryThatHasABoundMayFillMoreOfTheHeapThanTheRest() {
    assertThat(of(850, 500, 250).isTight()).isFalse();
    assertThat(of(850, 500, 0).isTight()).isTrue();
    assertThat(of(700, 0, 0).isTight()).isFalse();
    assertThat(of(950, 600, 300).isTight()).isTrue();
  }

  @Test
  void tasksAreGuiltyIfTheirEndFreesMoreThanTheirShare() {
    assertThat(of(800, 0, 0).convicts(of(100, 0, 0), 2, 0)).isTrue();
    assertThat(of(800, 0, 0).convicts(of(650, 0, 0), 2, 0)).isFalse();
    assertThat(of(800, 0, 0).convicts(of(650, 0, 0), 2, 1)).isTrue();
  }

  @Test
  void whatTasksCouldHaveSpilledIsNotHeldAgainstThem() {
    assertThat(of(900, 500, 0).convicts(of(390, 0, 0), 2, 9)).isFalse();
  }
}
