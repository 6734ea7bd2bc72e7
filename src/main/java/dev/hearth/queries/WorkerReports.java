package dev.hearth.queries;

import com.google.common.cache.CacheBuilder;
import dev.hearth.common.SessionId;
import dev.hearth.common.Wait;
import dev.hearth.engine.EngineStarted;
import dev.hearth.secrecy.Mask;
import dev.hearth.secrecy.setup.Masking;
import dev.hearth.secrecy.setup.SessionSecrets;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.workers.cluster.DriverWorkers;
import dev.hearth.workers.output.ExecutorUpdate;
import dev.hearth.workers.output.OutputLine;
import dev.hearth.workers.output.OutputListener;
import dev.hearth.workers.output.OutputPage;
import dev.hearth.workers.output.RecentLines;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gathers from all executors what each session's workers print, and what each query waits for. */
@Singleton
public final class WorkerReports implements OutputListener {
  private static final int PAGE_LINES = 1_000;

  /** A remote wait expires unless it is repeated, which executors do four times a second. */
  private static final Duration WAIT_LIFE = Duration.ofMillis(750);

  /** Drops a session's output when the session closes. */
  private record Place(RecentLines lines, SessionId session) implements AutoCloseable {
    @Override
    public void close() {
      lines.forget(session);
    }
  }

  private final Sessions sessions;
  private final Masking masking;
  private final QueryHistory history;
  private final boolean enabled;
  private final RecentLines lines = new RecentLines();
  private final Map<Wait.Notice, Boolean> remoteWaits =
      CacheBuilder.newBuilder().expireAfterWrite(WAIT_LIFE).<Wait.Notice, Boolean>build().asMap();

  WorkerReports(Sessions sessions, Masking masking, QueryHistory history, QueriesConfig config) {
    this.history = history;
    this.enabled = config.enabled();
    this.sessions = sessions;
    this.masking = masking;
  }

  void start(@Observes EngineStarted event, DriverWorkers workers) {
    workers.output().deliverTo(this);
  }

  /**
   * A page of the session's output. It is masked again, for secrets that were set later or that the
   * executor did not know.
   */
  public OutputPage output(SessionId session, long after) {
    OutputPage page = lines.read(session, after, PAGE_LINES);
    Mask mask = maskOf(session).get();
    return new OutputPage(
        page.lines().stream().map(line -> masked(line, mask)).toList(),
        page.next(),
        page.dropped());
  }

  public boolean isFromBeforeRestart(long cursor) {
    return lines.isFromBeforeRestart(cursor);
  }

  /**
   * What the query is waiting for. Of several waits, the one whose reason is declared first wins.
   */
  public Optional<Wait.Notice> waitOf(String queryId) {
    return Stream.concat(Wait.open().stream(), remoteWaits.keySet().stream())
        .filter(wait -> wait.queryId().equals(queryId))
        .min(Comparator.comparing(Wait.Notice::reason));
  }

  @Override
  public boolean isVisible(String name) {
    return masking.isVisible(name);
  }

  @Override
  public Supplier<Mask> maskOf(SessionId session) {
    Optional<SessionSecrets> secrets = sessions.find(session).map(masking::of);
    return () -> secrets.map(SessionSecrets::mask).orElse(Mask.NONE);
  }

  @Override
  public void accept(SessionId session, OutputLine line) {
    history.print(session, line);
    keep(session, () -> lines.add(session, line));
  }

  @Override
  public void accept(ExecutorUpdate dispatch) {
    dispatch.waits().forEach(wait -> remoteWaits.put(wait, true));
    dispatch
        .output()
        .forEach(
            (session, page) -> {
              // Even if the session has closed, as a script's does right after its last query.
              page.lines().forEach(line -> history.print(session, line));
              keep(session, () -> add(session, page));
            });
  }

  private void add(SessionId session, OutputPage page) {
    Mask mask = maskOf(session).get();
    lines.skip(session, page.dropped());
    page.lines().forEach(line -> lines.add(session, masked(line, mask)));
  }

  private void keep(SessionId id, Runnable addition) {
    Optional<Session> session = sessions.find(id);
    if (enabled && session.isPresent()) {
      session.get().resource(Place.class, () -> new Place(lines, id));
      addition.run();
      if (!sessions.find(id).equals(session)) {
        // The session closed meanwhile.
        lines.forget(id);
      }
    }
  }

  private static OutputLine masked(OutputLine line, Mask mask) {
    return line.withText(mask.apply(line.text()));
  }
}
