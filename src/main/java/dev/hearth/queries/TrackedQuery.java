package dev.hearth.queries;

import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.secrecy.setup.SessionSecrets;
import java.time.Instant;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One query. Once it has ended it holds only numbers and short texts, and no Spark objects. */
public final class TrackedQuery {
  private final String id = UUID.randomUUID().toString();
  private final Instant startTime = Instant.now();
  private final Stopwatch age = Stopwatch.start();
  private final SessionId session;
  private final Kind kind;
  private final QueryTexts texts;

  private @Nullable Supplier<String> describe;
  private @Nullable Runnable stop;
  private BooleanSupplier idle = () -> false;
  private boolean listed;
  private boolean cancelled;
  private State state = State.RUNNING;
  private long durationMillis;
  private long tasksSubmitted;
  private Cost cost = Cost.NOTHING;

  /**
   * The text is computed lazily, when it is first read or the query ends, so that it does not delay
   * the query.
   */
  TrackedQuery(SessionId session, Kind kind, SessionSecrets secrets, Supplier<String> describe) {
    this.session = session;
    this.kind = kind;
    this.texts = new QueryTexts(secrets);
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

  /**
   * The query's present state. Unless {@code withOutput} is set, the error omits the worker's
   * printed lines.
   */
  public synchronized QueryFacts facts(boolean withOutput) {
    long millis = state == State.RUNNING ? age.elapsed().toMillis() : durationMillis;
    String error = texts.error(withOutput);
    boolean cutShort = state == State.FAILED || state == State.CANCELLED;
    long undone = cutShort ? Math.max(0, tasksSubmitted - cost.tasksDone()) : 0;
    return new QueryFacts(id, session, kind, state, text(), startTime, millis, cost, undone, error);
  }

  /**
   * Spark's physical plan. Empty before planning, and after the history has dropped it to save
   * memory.
   */
  public String plan() {
    return texts.plan();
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

  QueryTexts texts() {
    return texts;
  }

  synchronized String text() {
    if (describe != null) {
      texts.setText(describe.get());
      describe = null;
    }
    return texts.text();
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

  /** Whether it had a plan, which the history has dropped to save memory. */
  public boolean hasLostPlan() {
    return texts.hasLostPlan();
  }

  synchronized void addTasks(int submitted) {
    tasksSubmitted += submitted;
  }

  synchronized void add(Cost more) {
    cost = cost.plus(more);
  }

  synchronized void end(State outcome, @Nullable String error) {
    state = outcome;
    durationMillis = age.elapsed().toMillis();
    stop = null;
    idle = () -> false;
    try {
      if (listed) {
        var unused = text();
        if (error != null) {
          texts.setError(error);
        }
      }
    } finally {
      describe = null;
    }
  }
}
