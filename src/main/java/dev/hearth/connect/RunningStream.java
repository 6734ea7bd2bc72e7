package dev.hearth.connect;

import dev.hearth.common.SessionId;
import dev.hearth.common.Threads;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a stream, which the server can end for a reason. The first reason given counts. */
public final class RunningStream {
  private static final Logger LOG = LoggerFactory.getLogger(RunningStream.class);

  private final StreamExecution execution;
  private final Optional<SessionId> owner;
  private @Nullable String reason;
  private @Nullable Instant lastProgress;
  private boolean initialized;
  private boolean inBatch;
  private boolean stopped;
  private boolean cancelled;
  private boolean ended;

  RunningStream(StreamExecution execution, Optional<SessionId> owner) {
    this.execution = execution;
    this.owner = owner;
  }

  public StreamExecution execution() {
    return execution;
  }

  /** Empty for a stream that no request has started. */
  public Optional<SessionId> owner() {
    return owner;
  }

  /** Lets the current batch commit. Between batches it ends now, as the next may be hours away. */
  public synchronized void endAfterBatch(String why) {
    if (inBatch) {
      note(why);
    } else {
      endNow(why);
    }
  }

  /**
   * Stops the stream in the background, since {@code stop} blocks until its thread has ended.
   *
   * @param why null if its own user has stopped it
   */
  public synchronized void endNow(@Nullable String why) {
    if (!stopped && !ended && execution.exception().isEmpty()) {
      note(why);
      stopped = true;
      Threads.start("hearth-stream-stop", this::stop);
    }
  }

  /** Records that somebody has cancelled the stream's query, or interrupted its session. */
  public synchronized void noteCancelled(String why) {
    note(why);
    cancelled = true;
  }

  public synchronized boolean wasCancelled() {
    return cancelled;
  }

  /** Why the server has ended it, or is about to. */
  public synchronized Optional<String> reason() {
    return Optional.ofNullable(reason);
  }

  /** What it has failed with. An error that comes of stopping it does not count. */
  public synchronized Optional<StreamingQueryException> failure() {
    return stopped || execution.exception().isEmpty()
        ? Optional.empty()
        : Optional.of(execution.exception().get());
  }

  /** When a trigger last ran to its end, even one that found no data. */
  public synchronized Optional<Instant> lastProgress() {
    return Optional.ofNullable(lastProgress);
  }

  /** Whether it has opened its sources and read its checkpoint. */
  public synchronized boolean isInitialized() {
    return initialized;
  }

  /** Whether its thread is done, and the history has its outcome. */
  public synchronized boolean hasEnded() {
    return ended;
  }

  /** Runs one trigger unless the stream is to end, and returns whether another is to follow. */
  boolean batch(BooleanSupplier work) {
    synchronized (this) {
      initialized = true;
      if (reason != null) {
        return false;
      }
      inBatch = true;
    }
    boolean more = work.getAsBoolean();
    synchronized (this) {
      inBatch = false;
      lastProgress = Instant.now();
      return more && reason == null;
    }
  }

  synchronized void noteEnd() {
    ended = true;
  }

  private void note(@Nullable String why) {
    reason = reason == null ? why : reason;
  }

  private void stop() {
    try {
      execution.stop();
    } catch (TimeoutException e) {
      LOG.warn("The streaming query {} did not stop in time", execution.id());
    }
  }
}
