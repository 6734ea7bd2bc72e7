package dev.hearth.connect;

import dev.hearth.access.grants.StreamRights;
import dev.hearth.common.Polling;
import dev.hearth.common.SessionId;
import dev.hearth.engine.EngineDraining;
import dev.hearth.engine.RunningWork;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.jspecify.annotations.Nullable;

/** Keeps each stream's snapshot while it runs, and on a drain stops it between two batches. */
@Singleton
public final class Streams implements SparkCustomizer, RunningWork {
  public static final String DRAINED = "The server was shutting down.";

  private final SnapshotRegistry snapshots;
  private final StreamScope scope;
  private final StreamViews views;
  private final StreamRights rights;
  private final Event<StreamStarted> starts;
  private final Map<StreamExecution, RunningStream> running = new ConcurrentHashMap<>();
  private volatile boolean draining;

  Streams(
      SnapshotRegistry snapshots,
      StreamScope scope,
      StreamViews views,
      StreamRights rights,
      Event<StreamStarted> starts) {
    this.rights = rights;
    this.scope = scope;
    this.views = views;
    this.snapshots = snapshots;
    this.starts = starts;
  }

  /**
   * The session of each running stream. A stream is listed before its start request is answered.
   */
  public List<SessionId> owners() {
    return running.values().stream().flatMap(run -> run.owner().stream()).toList();
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(ConnectHooks.STREAM, this::run);
    setup.hook(ConnectHooks.STREAM_BATCH, this::runBatch);
  }

  void drain(@Observes EngineDraining event) {
    draining = true;
    endAll();
  }

  @Override
  public String description() {
    return "streaming queries in mid-batch";
  }

  @Override
  public boolean finishBy(Instant deadline) {
    return Polling.until(
        deadline,
        () -> {
          endAll();
          return running.isEmpty();
        });
  }

  /**
   * Runs on the stream's thread. The request that starts the stream blocks until this point, so its
   * snapshot is still alive and can be held.
   */
  private @Nullable Object run(Call call) {
    Optional<SnapshotRegistry.Lease> lease = snapshots.current().map(snapshots::hold);
    Optional<SessionId> owner = lease.map(held -> held.snapshot().session());
    RunningStream run = new RunningStream(call.self(), owner);
    running.put(call.self(), run);
    try {
      starts.fire(new StreamStarted(run));
      return owner.isEmpty()
          ? call.proceed()
          : views.whileRunning(
              owner.get(), () -> scope.aroundStream(run, owner.get(), call::proceed));
    } finally {
      running.remove(call.<StreamExecution>self());
      run.noteEnd();
      lease.ifPresent(SnapshotRegistry.Lease::close);
    }
  }

  /** False tells the trigger that the stream is over. */
  private boolean runBatch(Call call) {
    rights.beforeBatch(call.self());
    RunningStream run = Objects.requireNonNull(running.get(call.<StreamExecution>self()));
    if (draining) {
      run.endAfterBatch(DRAINED);
    }
    return run.batch(() -> Boolean.TRUE.equals(scope.aroundBatch(call.self(), call::proceed)));
  }

  private void endAll() {
    running.values().forEach(run -> run.endAfterBatch(DRAINED));
  }
}
