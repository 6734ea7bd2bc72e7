package dev.hearth.admin.queries;

import dev.hearth.admin.CallerRights;
import dev.hearth.queries.UsageByUser;
import dev.hearth.queries.store.KeptHistory;
import dev.hearth.scheduling.SlotUse;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** Who has used the server and who does now, for REST and gRPC alike. */
@Singleton
public class UsageAdministration {
  /** Ordered by user id. */
  @Schema(name = "Usage")
  public record UsageView(List<UserUsage> users) {}

  /** A task counts once it has ended. */
  public record UserUsage(String userId, long queries, long taskMillis, long inputBytes) {}

  /** Under a local master the running tasks may be more than the slots. */
  @Schema(name = "Slots")
  public record SlotsView(int slots, List<SlotHolder> users) {}

  /** A user with a running or a waiting task. */
  public record SlotHolder(String userId, int runningTasks, int waitingTasks) {}

  private final UsageByUser usage;
  private final KeptHistory history;
  private final SlotUse slots;
  private final CallerRights rights;

  UsageAdministration(UsageByUser usage, KeptHistory history, SlotUse slots, CallerRights rights) {
    this.history = history;
    this.usage = usage;
    this.slots = slots;
    this.rights = rights;
  }

  /** Over the kept history from a time on, or with null since the server's start. */
  UsageView usage(@Nullable Instant since) {
    List<UsageByUser.Entry> entries =
        since == null ? usage.entries() : history.usage(rights.seesOnly(), since);
    return new UsageView(
        entries.stream()
            .filter(entry -> rights.sees(entry.userId()))
            .map(
                entry ->
                    new UserUsage(
                        entry.userId(),
                        entry.queries(),
                        entry.cost().taskMillis(),
                        entry.cost().inputBytes()))
            .toList());
  }

  SlotsView slots() {
    SlotUse.Load load = slots.now();
    return new SlotsView(
        load.slots(),
        load.byUser().entrySet().stream()
            .map(
                user ->
                    new SlotHolder(
                        user.getKey(), user.getValue().running(), user.getValue().waiting()))
            .toList());
  }
}
