package dev.hearth.memory.setup;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.memory.MemoryErrors;
import dev.hearth.session.RequestScope;
import dev.hearth.session.SessionOpening;
import dev.hearth.session.SessionRefused;
import dev.hearth.session.Sessions;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.MemoryHooks;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.util.SizeEstimator;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.Status;

/**
 * Refuses a new session or definition that does not fit the {@link MemoryBudget}, and counts those
 * that do. Queries and drops are never refused.
 */
@Singleton
public final class SessionMemoryLimit implements RequestScope, SparkCustomizer {
  /** More than a new session takes, so that the last one admitted can still set confs. */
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
    setup.hook(MemoryHooks.MEMORY_SINK, this::writeToMemoryTable);
  }

  void admit(@Observes SessionOpening event) {
    Optional<String> refusal = budget.refusal(event.session().userId(), ROOM_FOR_A_SESSION);
    if (refusal.isPresent()) {
      throw new SessionRefused(
          Status.Code.RESOURCE_EXHAUSTED,
          ("The server has no memory for another session. %s Close the sessions that you no longer"
                  + " use. An operator can raise spark.driver.memory.")
              .formatted(refusal.get()));
    }
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    SessionHolder session = request.session().holder();
    SessionMemory memory = budget.of(request.session());
    try {
      Optional<Definition> definition = Definition.in(request);
      return definition.isPresent() ? define(definition.get(), session, memory, work) : work.get();
    } catch (Throwable e) {
      memory.addError(request.message() == null ? 0 : request.message().getSerializedSize());
      throw e;
    } finally {
      // A Config request drops no definition, and must not wait for the catalog's lock.
      if (!(request.message() instanceof ConfigRequest)) {
        memory.definitions.removeDropped(session);
        budget.serverWide.removeDropped(session);
      }
      memory.recount();
    }
  }

  private @Nullable Object define(
      Definition definition,
      SessionHolder session,
      SessionMemory memory,
      Supplier<@Nullable Object> work) {
    DefinitionKind kind = definition.kind();
    requireRoom(memory, kind.noun, definition.heapBytes());
    List<?> before = kind.existingIn(session);
    Object result = work.get();
    (kind.isServerWide() ? budget.serverWide : memory.definitions).add(definition, session, before);
    return result;
  }

  private @Nullable Object writeToMemoryTable(Call call) {
    boolean replacesRows = call.argument(1);
    Optional<SessionMemory> owner =
        snapshots.current().map(Snapshot::session).flatMap(sessions::find).map(budget::of);
    if (owner.isPresent()) {
      long bytes = SizeEstimator.estimate(call.argument(2));
      requireRoom(owner.get(), "stream's table", bytes);
      owner
          .get()
          .memoryTables
          .merge(call.self(), bytes, (old, add) -> replacesRows ? add : old + add);
      owner.get().recount();
    }
    return call.proceed();
  }

  private void requireRoom(SessionMemory memory, String what, long bytes) {
    Optional<String> refusal = budget.refusal(memory.user, bytes);
    if (refusal.isPresent()) {
      throw SparkErrors.rethrow(MemoryErrors.notKept(what, refusal.get()));
    }
  }
}
