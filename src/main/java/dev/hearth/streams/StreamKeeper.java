package dev.hearth.streams;

import com.google.common.collect.Comparators;
import dev.hearth.common.Polling;
import dev.hearth.common.SafeText;
import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import dev.hearth.common.Threads;
import dev.hearth.connect.RunningStream;
import dev.hearth.durable.KeptRecords;
import dev.hearth.durable.StoredEntry;
import dev.hearth.durable.parts.StoredJson;
import dev.hearth.engine.EngineStarted;
import dev.hearth.queries.StreamQueries;
import dev.hearth.session.Sessions;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.spark.sql.streaming.Trigger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each kept stream a thread, which starts its runs and ends them. */
@Singleton
final class StreamKeeper {
  private static final Logger LOG = LoggerFactory.getLogger(StreamKeeper.class);
  private static final String ROTATED =
      "It was stopped at the end of a batch, to start again after one of its secrets had changed.";

  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /** After a run that has worked for this long, the pauses begin anew. */
  private static final Duration STEADY = Duration.ofMinutes(1);

  /** Between two streams at the server's start, so that they leave processors for the clients. */
  private static final Duration STAGGER = Duration.ofMillis(250);

  private final KeptStreams streams;
  private final KeptRecords records;
  private final KeptRuns runs;
  private final Sessions sessions;
  private final StreamQueries queries;

  StreamKeeper(
      KeptStreams streams,
      KeptRecords records,
      KeptRuns runs,
      Sessions sessions,
      StreamQueries queries) {
    this.streams = streams;
    this.records = records;
    this.runs = runs;
    this.sessions = sessions;
    this.queries = queries;
  }

  /** Reads only the definitions, before the server accepts calls. The runs start afterwards. */
  void resumeAll(@Observes @Priority(8900) EngineStarted event) {
    Duration delay = FIRST_PAUSE;
    for (SessionId id : records.dormantIds()) {
      try {
        Optional<StoredEntry> stored = records.entry(id, KeptDefinition.ENTRY);
        if (stored.isEmpty()) {
          records.remove(id);
        } else {
          KeptDefinition definition = StoredJson.read(stored.get(), KeptDefinition.class);
          keep(streams.add(new KeptStream(id, definition)), delay);
          delay = delay.plus(STAGGER);
        }
      } catch (IOException | UncheckedIOException e) {
        LOG.error("The kept stream in {} cannot be read: {}", id, e.getMessage());
        // Listed under its id, so that an alert fires and it can be deleted.
        String name = id.sessionId();
        streams
            .add(
                new KeptStream(
                    id, new KeptDefinition(name, KeptDefinition.Trust.CONFINED, "", "", "", name)))
            .noteFailure("Its record cannot be read. Delete this stream, and start it again.");
      }
    }
    streams.announce();
  }

  /** Looks after a stream until it ends. If it has no run yet, the first starts after the delay. */
  void keep(KeptStream stream, Duration delay) {
    Threads.start("hearth-kept-stream", () -> repeat(stream, delay));
  }

  private void repeat(KeptStream stream, Duration delay) {
    Duration pause = delay;
    Duration afterFailure = FIRST_PAUSE;
    while (stream.isBusy() || awaitTurn(stream, pause)) {
      Instant began = Instant.now();
      pause = Duration.ZERO;
      try {
        follow(stream, stream.run().orElseGet(() -> runs.start(new Launch(stream, () -> {}))));
      } catch (Throwable e) {
        if (stream.isWanted()) {
          Instant progress = stream.view().lastProgress();
          pause =
              progress != null && progress.isAfter(began.plus(STEADY)) ? FIRST_PAUSE : afterFailure;
          afterFailure = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
          attempt(stream, () -> stream.noteFailure(shown(e, stream)));
          LOG.warn("The {} has failed, and starts again in {} s", stream, pause.toSeconds());
        }
      }
      attempt(stream, () -> runs.finish(stream));
    }
  }

  /** Returns false once the stream has ended. A changed secret may be the cure, so it is tried. */
  private static boolean awaitTurn(KeptStream stream, Duration pause) {
    Stopwatch waited = Stopwatch.start();
    Polling.until(
        Instant.MAX,
        () ->
            stream.isEnded()
                || ((waited.hasRun(pause) || stream.hasStaleSecret()) && stream.beginAttempt()));
    return stream.isBusy();
  }

  /** Returns when the run has ended, or throws its failure. */
  private void follow(KeptStream stream, RunningStream run) throws Exception {
    Polling.until(Instant.MAX, () -> steer(stream, run));
    if (run.failure().isPresent() && !run.wasCancelled()) {
      throw run.failure().get();
    }
    if (run.wasCancelled() || (run.reason().isEmpty() && endsByItself(run))) {
      streams.end(stream, null);
    } else if (run.reason().isEmpty()) {
      throw new IllegalStateException("Spark has stopped the stream, and gave no reason.");
    }
  }

  /** Acts on what others have asked for, and returns whether the run has ended. */
  private static boolean steer(KeptStream stream, RunningStream run) {
    boolean ended = run.hasEnded();
    run.lastProgress().ifPresent(stream::noteProgress);
    if (stream.isEnded()) {
      run.endNow(stream.endedFor());
    } else if (stream.hasStaleSecret()) {
      run.endAfterBatch(stream.heldFor().orElse(ROTATED));
    } else {
      stream.heldFor().ifPresent(run::endAfterBatch);
    }
    return ended;
  }

  @SuppressWarnings("deprecation") // Clients can still ask for Once.
  private static boolean endsByItself(RunningStream run) {
    Trigger trigger = run.execution().trigger();
    return trigger.equals(Trigger.AvailableNow()) || trigger.equals(Trigger.Once());
  }

  /** Without a session the restore has failed, and such an error quotes no value. */
  private String shown(Throwable error, KeptStream stream) {
    return sessions
        .find(stream.session())
        .map(session -> queries.shown(error, session))
        .orElseGet(() -> SafeText.cut(String.valueOf(error.getMessage()), 1_000));
  }

  /** The thread has to outlive a full heap or disk, or the stream would never start again. */
  private static void attempt(KeptStream stream, Runnable step) {
    try {
      step.run();
    } catch (Throwable e) {
      LOG.warn("Could not clear up after the {}", stream, e);
    }
  }
}
