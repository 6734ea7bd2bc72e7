package dev.hearth.durable;

import com.google.common.base.Throwables;
import dev.hearth.durable.store.Change;
import dev.hearth.durable.store.Header;
import dev.hearth.durable.store.SessionStore;
import dev.hearth.session.Session;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.SparkException;
import org.apache.spark.connect.proto.Command;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the changes of one live session to its record in the store.
 *
 * <p>A save reads the session under this object's lock, so the order of locks is this one first and
 * then Spark's, such as the catalog's. A thread that holds one of Spark's must not wait for a save.
 * Nor must any work that such a thread may wait for, such as the build of an environment.
 */
final class Journal {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  /**
   * What else a kept stream's function changes, such as its database, must not reach the next run.
   */
  private static final Set<PartKind> OF_KEPT_STREAM =
      Set.of(PartKind.CONF, PartKind.MASKED_VALUE, PartKind.PACKAGE_LOCKS);

  private enum State {
    UNWRITTEN,
    WRITTEN,
    /** The record is to outlive the session. Closing empties that, which must not be stored. */
    FROZEN,
    ENDED
  }

  private final SessionStore store;
  private final Session session;
  private volatile String serverId;
  private final List<PartTracker<?>> parts = new ArrayList<>();
  private volatile CommandIds commands = new CommandIds(List.of(), Instant.EPOCH);
  private State state = State.UNWRITTEN;
  private final AtomicInteger refusals = new AtomicInteger();

  Journal(SessionStore store, Session session, List<Part<?>> parts) {
    this.store = store;
    this.session = session;
    this.serverId = session.holder().serverSessionId();
    parts.stream()
        .filter(part -> !session.id().isOfKeptStream() || OF_KEPT_STREAM.contains(part.kind()))
        .forEach(part -> this.parts.add(new PartTracker<>(part, session)));
  }

  /** Takes the record as the stored state of a session that was just restored from it. */
  synchronized void adopt(StoredRecord record) {
    serverId = record.header().serverId();
    parts.forEach(part -> part.adopt(record));
    commands =
        new CommandIds(
            record.entries(CommandIds.KIND).stream().map(StoredEntry::name).toList(),
            Instant.now());
    state = State.WRITTEN;
  }

  Header header() {
    return new Header(session.id(), serverId, session.started(), session.accessed());
  }

  Session session() {
    return session;
  }

  /** Runs an Execute request inside every part's {@link Part#aroundCommand}. */
  @Nullable Object aroundCommand(Command command, Supplier<@Nullable Object> work) {
    Supplier<@Nullable Object> wrapped = work;
    for (PartTracker<?> tracker : parts) {
      Supplier<@Nullable Object> inner = wrapped;
      wrapped = () -> tracker.part().aroundCommand(session, command, inner);
    }
    return wrapped.get();
  }

  boolean isRestored() {
    return session.isRestored();
  }

  /**
   * How many saves have failed. A request reads this before it changes anything, and passes it to
   * {@link #save}.
   */
  int refusals() {
    return refusals.get();
  }

  /**
   * Stores the session's changes, or rolls them back and throws. The changes of concurrent requests
   * cannot be told apart, so one failed save fails every request that was under way.
   */
  void save(int refusalsBefore) {
    save(refusalsBefore, RestartErrors::notStored);
  }

  /** Like {@link #save(int)}, with a function that builds the client's error from the cause. */
  synchronized void save(int refusalsBefore, Function<String, SparkException> error) {
    if (!isOpen()) {
      return;
    }
    List<PartTracker<?>.Difference> differences = differences();
    try {
      if (refusals.get() != refusalsBefore) {
        throw new IOException("another change of the session failed at the same time");
      }
      write(differences);
    } catch (Exception | OutOfMemoryError | StackOverflowError e) {
      if (differences.stream().anyMatch(difference -> !difference.changes().isEmpty())) {
        refusals.incrementAndGet();
        differences.forEach(difference -> difference.undo());
      }
      throw refusal(e, error);
    }
  }

  /** A best-effort save for a read-only request, which neither fails nor rolls anything back. */
  synchronized void saveIfPossible() {
    try {
      if (state == State.UNWRITTEN || state == State.WRITTEN) {
        write(differences());
      }
    } catch (Exception e) {
      LOG.debug("Could not store {}", session.id(), e);
    }
  }

  /**
   * Creates the record. Any response can tell the client the server-side session id, so that id
   * must be stored first.
   */
  synchronized void saveEmpty() {
    try {
      if (state == State.UNWRITTEN) {
        write(List.of());
      }
    } catch (IOException e) {
      LOG.warn("Could not store the new {}: {}", session.id(), e.getMessage());
    }
  }

  /** Work on the record, which nothing else may write meanwhile. */
  interface RecordWork {
    void on(Header header) throws IOException;
  }

  /** Stores the session's changes, and then runs the work before any other save. */
  synchronized void withRecord(RecordWork work) {
    save(refusals());
    try {
      if (!isOpen()) {
        throw new IOException("the session has been closed");
      }
      work.on(header());
    } catch (IOException e) {
      throw refusal(e, RestartErrors::notStored);
    }
  }

  boolean beganBeforeRestart(String command) {
    return commands.isInherited(command);
  }

  /** Stores a command's id, or throws. */
  synchronized void begin(String command, Predicate<String> awaited) {
    try {
      if (isOpen()) {
        writeCommands(commands.adding(command, awaited, Instant.now()));
      }
    } catch (IOException e) {
      throw refusal(e, RestartErrors::notStored);
    }
  }

  synchronized void forget(String command) {
    try {
      if (state == State.WRITTEN) {
        writeCommands(List.of(Change.removal(CommandIds.KIND, command)));
      }
    } catch (IOException e) {
      LOG.debug("Could not drop a command of {}", session.id(), e);
    }
  }

  /** Leaves the record as it is from now on. Returns false if it has been removed. */
  synchronized boolean freeze() {
    state = state == State.ENDED ? state : State.FROZEN;
    return state == State.FROZEN;
  }

  /** Removes the record, unless the server is stopping. */
  synchronized void end() throws IOException {
    if (state != State.FROZEN && state != State.ENDED) {
      store.remove(header());
      state = State.ENDED;
    }
  }

  private boolean isOpen() {
    if (state == State.FROZEN) {
      throw Journals.stopping();
    }
    return state != State.ENDED;
  }

  private List<PartTracker<?>.Difference> differences() {
    List<PartTracker<?>.Difference> differences = new ArrayList<>();
    parts.forEach(part -> differences.add(part.difference()));
    return differences;
  }

  private void write(List<PartTracker<?>.Difference> differences) throws IOException {
    List<Change> changes = new ArrayList<>();
    differences.forEach(difference -> changes.addAll(difference.changes()));
    if (state == State.UNWRITTEN || !changes.isEmpty()) {
      // A cancelled request's change must still be stored. Clear its interrupt flag meanwhile,
      // which would close the file channels.
      boolean interrupted = Thread.interrupted();
      try {
        store.write(header(), changes);
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
      state = State.WRITTEN;
    }
    differences.forEach(difference -> difference.stored());
  }

  private void writeCommands(List<Change> changes) throws IOException {
    store.write(header(), changes);
    state = State.WRITTEN;
    commands.stored(changes);
  }

  private RuntimeException refusal(Throwable failure, Function<String, SparkException> error) {
    Throwable cause = Throwables.getRootCause(failure);
    // Only I/O errors are known not to quote a secret value, so others give just their class.
    String why = failure instanceof IOException ? cause.getMessage() : cause.getClass().getName();
    LOG.warn("A change of {} was refused, because it could not be stored: {}", session.id(), why);
    return SparkErrors.rethrow(error.apply(String.valueOf(why)));
  }
}
