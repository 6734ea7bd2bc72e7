package dev.hearth.queries;

import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.secrecy.setup.SessionSecrets;
import dev.hearth.workers.output.OutputLine;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One query. Once it has ended it holds only numbers and short texts, and no Spark objects. */
public final class TrackedQuery {
  private static final AtomicLong LAST_START = new AtomicLong();
  private static final long MAX_MILLIS_UNSAVED = 30_000;
  private static final long MILLIS_UNTIL_PRINTED_IS_SAVED = 1_000;

  private final String id = UUID.randomUUID().toString();
  private final Instant startTime = nextStart();
  private final Stopwatch age = Stopwatch.start();
  private final SessionId session;
  private final Kind kind;
  private final QueryNotes notes;

  private @Nullable Supplier<String> describe;
  private @Nullable Runnable stop;
  private BooleanSupplier idle = () -> false;
  private boolean listed;
  private boolean cancelled;
  private State state = State.RUNNING;
  private long durationMillis;
  private long tasksSubmitted;
  private Cost cost = Cost.NOTHING;
  private boolean changed;
  private long nextSaveMillis;

  /**
   * The text is computed lazily, when it is first read or the query ends, so that it does not delay
   * the query.
   */
  TrackedQuery(SessionId session, Kind kind, SessionSecrets secrets, Supplier<String> describe) {
    this.session = session;
    this.kind = kind;
    this.notes = new QueryNotes(secrets);
    this.describe = describe;
  }

  public String id() {
    return id;
  }

  public SessionId session() {
    return session;
  }

  public Instant startTime() {
    return startTime;
  }

  public synchronized State state() {
    return state;
  }

  public synchronized QueryFacts facts() {
    describeOnce();
    long millis = state == State.RUNNING ? age.elapsed().toMillis() : durationMillis;
    long undone = state == State.FINISHED ? 0 : Math.max(0, tasksSubmitted - cost.tasksDone());
    return new QueryFacts(id, session, kind, state, startTime, millis, cost, undone, notes.read());
  }

  /** Whether it is a stream between two batches. */
  public synchronized boolean isIdle() {
    return idle.getAsBoolean();
  }

  /**
   * Registers a non-blocking way to stop the query. Only the first registration counts, and it runs
   * at once if the query is already cancelled.
   */
  public void stopWith(Runnable how) {
    boolean due;
    synchronized (this) {
      due = stop == null && cancelled;
      stop = stop == null ? how : stop;
    }
    if (due) {
      how.run();
    }
  }

  /** Starts cancelling the query. Returns false if it has already ended. */
  public boolean cancel() {
    Runnable how;
    synchronized (this) {
      if (!noteCancelled()) {
        return false;
      }
      how = stop;
    }
    if (how != null) {
      how.run();
    }
    return true;
  }

  /** Records that something else is cancelling the query. Returns false if it has already ended. */
  public synchronized boolean noteCancelled() {
    cancelled = true;
    return state == State.RUNNING;
  }

  Kind kind() {
    return kind;
  }

  String text() {
    return facts().texts().text();
  }

  void setLabels(QueryLabels labels) {
    notes.setLabels(labels);
  }

  boolean hasPlan() {
    return notes.hasPlan();
  }

  void setPlan(String plan) {
    notes.setPlan(plan);
    noteChange();
  }

  void print(OutputLine line) {
    notes.print(line);
    synchronized (this) {
      changed = true;
      nextSaveMillis =
          Math.min(nextSaveMillis, age.elapsed().toMillis() + MILLIS_UNTIL_PRINTED_IS_SAVED);
    }
  }

  synchronized void idleWhen(BooleanSupplier condition) {
    idle = condition;
  }

  /** Marks the query as listed. Returns false if it already was. */
  synchronized boolean list() {
    boolean first = !listed;
    listed = true;
    return first;
  }

  synchronized boolean isListed() {
    return listed;
  }

  synchronized boolean wasCancelled() {
    return cancelled;
  }

  /**
   * Whether it is due to be saved, which the caller then does. While it runs, that is each time its
   * age has doubled, a second after it has printed, and at least twice a minute.
   */
  synchronized boolean takeChange() {
    long millis = age.elapsed().toMillis();
    boolean due = state == State.RUNNING ? millis >= nextSaveMillis : changed;
    if (due) {
      changed = false;
      nextSaveMillis = millis + Math.min(millis, MAX_MILLIS_UNSAVED);
    }
    return due;
  }

  synchronized void noteChange() {
    changed = true;
  }

  synchronized boolean isSavedAndEndedFor(Duration time) {
    return !changed && age.hasRun(time.plusMillis(durationMillis));
  }

  synchronized void addTasks(int submitted) {
    tasksSubmitted += submitted;
  }

  synchronized void add(Cost more) {
    cost = cost.plus(more);
    changed = true;
  }

  synchronized void end(State outcome, @Nullable String error) {
    state = outcome;
    changed = true;
    durationMillis = age.elapsed().toMillis();
    stop = null;
    idle = () -> false;
    try {
      if (listed) {
        describeOnce();
        if (error != null) {
          notes.setError(error);
        }
      }
    } finally {
      describe = null;
    }
  }

  private void describeOnce() {
    Supplier<String> pending = describe;
    describe = null;
    if (pending != null) {
      notes.setText(pending.get());
    }
  }

  /** The history orders queries by their starts, and needs no second key if no two are equal. */
  private static Instant nextStart() {
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    long micros = LAST_START.updateAndGet(last -> Math.max(last + 1, now));
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
