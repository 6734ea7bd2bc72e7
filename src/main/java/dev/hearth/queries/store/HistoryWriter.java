package dev.hearth.queries.store;

import dev.hearth.common.Polling;
import dev.hearth.common.Repeater;
import dev.hearth.common.Stopwatch;
import dev.hearth.engine.EngineStarted;
import dev.hearth.queries.QueriesConfig;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.QueryHistory;
import dev.hearth.secrecy.setup.Masking;
import dev.hearth.session.SessionOpened;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.Startup;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The thread that keeps the history's file up to date and within its bounds. */
@Singleton
@Startup
final class HistoryWriter {
  /** What a crash can lose. The queries of one pause share a transaction. */
  private static final Duration PAUSE = Duration.ofMillis(250);

  private static final Duration BETWEEN_MASKINGS = Duration.ofSeconds(1);
  private static final Duration LAST_WAIT = Duration.ofSeconds(1);

  private final KeptHistory history;
  private final boolean enabled;
  private volatile @Nullable Repeater thread;
  private Stopwatch masked = Stopwatch.start();

  HistoryWriter(KeptHistory history, QueriesConfig config) {
    this.history = history;
    this.enabled = config.enabled();
  }

  void start(@Observes EngineStarted event) {
    if (enabled) {
      thread = new Repeater("hearth-query-history", PAUSE, this::write);
    }
  }

  void watch(@Observes SessionOpened event, Masking masking) {
    if (enabled) {
      history.lateValues().watch(event.session().id(), masking.of(event.session()));
    }
  }

  /** After Spark has stopped, so that the queries which that ended are stored with their reason. */
  void stop(@Observes @Priority(9000) ShutdownEvent event, QueryHistory recent) {
    Repeater started = thread;
    if (started != null) {
      started.close();
      Polling.until(
          Instant.now().plus(LAST_WAIT),
          () -> recent.listed().noneMatch(query -> query.state() == State.RUNNING));
      history.close();
    }
  }

  private void write() {
    do {
      history.save();
      if (masked.hasRun(BETWEEN_MASKINGS)) {
        history.maskLateValues();
        masked = Stopwatch.start();
      }
    } while (history.trim());
  }
}
