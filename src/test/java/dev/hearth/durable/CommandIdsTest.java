package dev.hearth.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.durable.store.Change;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CommandIdsTest {
  private final CommandIds ids = new CommandIds(List.of("inherited"), Instant.EPOCH);
  private final Set<String> onDisk = new HashSet<>(Set.of("inherited"));

  @Test
  void theOldestGoUnlessAClientMayStillSendThem() {
    add("awaited", Instant.EPOCH);
    for (int number = 0; number < 1000; number++) {
      add("command " + number, Instant.EPOCH);
    }
    assertThat(onDisk).hasSize(CommandIds.KEPT + 2).contains("inherited", "awaited", "command 999");
    assertThat(ids.isInherited("inherited")).isTrue();
    assertThat(ids.isInherited("command 999")).isFalse();

    add("much later", Instant.EPOCH.plus(Duration.ofHours(1)));
    assertThat(onDisk).doesNotContain("inherited").contains("awaited");
  }

  private void add(String id, Instant now) {
    List<Change> changes = ids.adding(id, "awaited"::equals, now);
    ids.stored(changes);
    for (Change change : changes) {
      assertThat(change.content() == null ? onDisk.remove(change.name()) : onDisk.add(id)).isTrue();
    }
  }
}
