package dev.hearth.memory.setup;

import dev.hearth.connect.StreamViews;
import dev.hearth.connect.cache.FrameCaching;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.memory.MemoryErrors;
import dev.hearth.session.RequestScope;
import dev.hearth.session.SessionOpened;
import dev.hearth.session.SessionRefused;
import dev.hearth.session.SessionRequested;
import dev.hearth.session.Sessions;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.MemoryHooks;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.Status;

/**
 * Refuses new sessions, views, functions and other definitions that exceed the {@link
 * MemoryBudget}. Reading and dropping always work.
 */
@Singleton
public final class SessionMemoryLimit implements RequestScope, SparkCustomizer {
  /** More than a new session takes, so that the last one in can still set confs and make views. */
  private static final long ROOM_FOR_A_SESSION = 2 << 20;

  private final MemoryBudget budget;
  private final Sessions sessions;
  private final SnapshotRegistry snapshots;

  SessionMemoryLimit(MemoryBudget budget, Sessions sessions, SnapshotRegistry snapshots) {
    this.budget = budget;
    this.sessions = sessions;
    this.snapshots = snapshots;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(MemoryHooks.TEMP_VIEW, this::keepView);
    setup.hook(MemoryHooks.MEMORY_SINK, call -> keep(call, "stream's table", call.argument(2)));
    setup.hook(
        MemoryHooks.GLOBAL_VIEW,
        call -> {
          publish("view", call.argument(1));
          return call.proceed();
        });
  }

  void admit(@Observes SessionRequested event) {
    Optional<String> refusal =
        budget.refusalOfSession(event.session().userId(), ROOM_FOR_A_SESSION);
    if (refusal.isPresent()) {
      throw new SessionRefused(
          Status.Code.RESOURCE_EXHAUSTED,
          ("The server has no memory for another session. %s Close the sessions that you no longer"
                  + " use, and try again. An operator can raise spark.driver.memory.")
              .formatted(refusal.get()));
    }
  }

  void onOpen(@Observes SessionOpened event) {
    budget.open(event.session());
  }

  void onCaching(@Observes FrameCaching event) {
    publish("cached frame", event.key());
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    // The session keeps what the planner makes of the message, and often the message too.
    Definition.in(request)
        .ifPresent(
            definition ->
                refuse(
                    definition.what(),
                    budget.refusal(request.session().id().userId(), 2 * definition.bytes())));
    return work.get();
  }

  /** A walk from the session does not reach its streams' own views. */
  private @Nullable Object keepView(Call call) {
    current().ifPresent(memory -> StreamViews.servedViews().ifPresent(memory::publish));
    return keep(call, "view", call.argument(1));
  }

  private @Nullable Object keep(Call call, String what, Object thing) {
    current().ifPresent(memory -> refuse(what, budget.refusal(memory, thing)));
    return call.proceed();
  }

  private void publish(String what, Object thing) {
    current()
        .ifPresent(
            memory -> {
              refuse(what, budget.refusal(memory, thing));
              memory.publish(thing);
            });
  }

  private Optional<SessionMemory> current() {
    return snapshots.current().map(Snapshot::session).flatMap(sessions::find).map(budget::of);
  }

  private static void refuse(String what, Optional<String> refusal) {
    if (refusal.isPresent()) {
      throw SparkErrors.rethrow(MemoryErrors.notKept(what, refusal.get()));
    }
  }
}
