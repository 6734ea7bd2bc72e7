package dev.hearth.connect;

import dev.hearth.access.grants.StreamRights;
import dev.hearth.common.Polling;
import dev.hearth.common.SessionId;
import dev.hearth.common.Threads;
import dev.hearth.engine.EngineDraining;
import dev.hearth.engine.RunningWork;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps each stream's snapshot while it runs, and on a drain stops it between two batches. */
@Singleton
public final class Streams implements SparkCustomizer, RunningWork {
  private static final Logger LOG = LoggerFactory.getLogger(Streams.class);

  private final SnapshotRegistry snapshots;
  private final StreamScope scope;
  private final StreamViews views;
  private final StreamRights rights;
  private final Map<StreamExecution, Optional<SessionId>> running = new ConcurrentHashMap<>();
  private final Set<StreamExecution> inBatch = ConcurrentHashMap.newKeySet();
  private final Set<StreamExecution> stopping = ConcurrentHashMap.newKeySet();
  private volatile boolean draining;

  Streams(SnapshotRegistry snapshots, StreamScope scope, StreamViews views, StreamRights rights) {
    this.rights = rights;
    this.scope = scope;
    this.views = views;
    this.snapshots = snapshots;
  }

  /**
   * The session of each running stream. A stream is listed before its start request is answered.
   */
  public List<SessionId> owners() {
    return running.values().stream().flatMap(Optional::stream).toList();
  }

  /**
   * Stops the stream in the background, since {@code stop} blocks until the stream's thread ends.
   */
  public static void stopSoon(StreamExecution stream) {
    Threads.start("hearth-stream-stop", () -> stop(stream));
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(ConnectHooks.STREAM, this::run);
    setup.hook(ConnectHooks.STREAM_BATCH, this::runBatch);
  }

  void drain(@Observes EngineDraining event) {
    draining = true;
    stopIdle();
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
          stopIdle();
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
    running.put(call.self(), owner);
    try {
      return owner.isEmpty()
          ? call.proceed()
          : views.whileRunning(
              owner.get(), () -> scope.aroundStream(call.self(), owner.get(), call::proceed));
    } finally {
      running.remove(call.<StreamExecution>self());
      lease.ifPresent(SnapshotRegistry.Lease::close);
    }
  }

  /** False tells the trigger that the stream is over. */
  private boolean runBatch(Call call) {
    rights.beforeBatch(call.self());
    // Mark first and read the flag second, so that either a drain sees the mark or no batch starts.
    inBatch.add(call.self());
    try {
      return !draining
          && Boolean.TRUE.equals(scope.aroundBatch(call.self(), call::proceed))
          && !draining;
    } finally {
      inBatch.remove(call.<StreamExecution>self());
    }
  }

  /** Stops the streams that are between batches, as their next trigger may be hours away. */
  private void stopIdle() {
    for (StreamExecution stream : running.keySet()) {
      if (!inBatch.contains(stream) && stopping.add(stream)) {
        stopSoon(stream);
      }
    }
  }

  private static void stop(StreamExecution stream) {
    try {
      stream.stop();
    } catch (TimeoutException e) {
      LOG.warn("The streaming query {} did not stop in time", stream.id());
    }
  }
}
