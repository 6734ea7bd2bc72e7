package dev.hearth.admin.queries;

import dev.hearth.admin.CallerRights;
import dev.hearth.queries.UsageByUser;
import dev.hearth.scheduling.SlotUse;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** Who has used the server since its start, and who does now, for REST and gRPC alike. */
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
  private final SlotUse slots;
  private final CallerRights rights;

  UsageAdministration(UsageByUser usage, SlotUse slots, CallerRights rights) {
    this.usage = usage;
    this.slots = slots;
    this.rights = rights;
  }

  UsageView usage() {
    return new UsageView(
        usage.entries().stream()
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
