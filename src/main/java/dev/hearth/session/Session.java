package dev.hearth.session;

import com.google.common.collect.ClassToInstanceMap;
import com.google.common.collect.MutableClassToInstanceMap;
import com.google.common.collect.Sets;
import dev.hearth.common.SessionId;
import dev.hearth.variables.Variables;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Spark Connect session, and the owner of all that Hearth holds for it. */
public final class Session implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  private record Owned(String what, AutoCloseable resource) {}

  private final SessionId id;
  private final SessionHolder holder;
  private final @Nullable Instant startedEarlier;
  private final Deque<Owned> owned = new ArrayDeque<>();
  private final ClassToInstanceMap<Object> resources = MutableClassToInstanceMap.create();
  private boolean closed;

  Session(SessionHolder holder) {
    this(holder, null);
  }

  Session(SessionHolder holder, @Nullable Instant startedEarlier) {
    this.startedEarlier = startedEarlier;
    this.id = new SessionId(holder.userId(), holder.sessionId());
    this.holder = holder;
  }

  public SessionId id() {
    return id;
  }

  /** Spark's side of the session. */
  public SessionHolder holder() {
    return holder;
  }

  /** Whether the session was restored after a restart. */
  public boolean isRestored() {
    return startedEarlier != null;
  }

  public Instant started() {
    return startedEarlier != null
        ? startedEarlier
        : Instant.ofEpochMilli(holder.getSessionHolderInfo().startTimeMs());
  }

  public Instant accessed() {
    return Instant.ofEpochMilli(holder.getSessionHolderInfo().lastAccessTimeMs());
  }

  /**
   * Closes the resource when the session ends, or at once if it has ended.
   *
   * @param what completes "could not free" in the log
   */
  public void own(String what, AutoCloseable resource) {
    synchronized (this) {
      if (!closed) {
        owned.push(new Owned(what, resource));
        return;
      }
    }
    free(new Owned(what, resource));
  }

  /**
   * The session's single instance of a type, created on first use. If it is AutoCloseable, it is
   * closed with the session.
   */
  public <T> T resource(Class<T> type, Supplier<T> make) {
    T made;
    synchronized (this) {
      T present = resources.getInstance(type);
      if (present != null) {
        return present;
      }
      made = make.get();
      resources.putInstance(type, made);
    }
    if (made instanceof AutoCloseable closeable) {
      own("the " + type.getSimpleName(), closeable);
    }
    return made;
  }

  /** The worker environment variables that the session's confs hold now. */
  public Variables environment() {
    Map<String, String> confs = confs();
    synchronized (confs) {
      return Variables.fromConfs(confs);
    }
  }

  SessionState state() {
    return new SessionState(id, started(), accessed(), environment());
  }

  /** Unsets the chosen variables in one step, and returns their names. */
  Set<String> clear(Predicate<String> chosen) {
    Map<String, String> confs = confs();
    synchronized (confs) {
      Variables held = environment();
      Set<String> names = Set.copyOf(Sets.filter(held.variables().keySet(), chosen::test));
      names.forEach(name -> held.keysOf(name).forEach(confs::remove));
      return names;
    }
  }

  /**
   * Closes the owned resources in reverse order. A failure is logged, and the rest are still
   * closed.
   */
  @Override
  public void close() {
    List<Owned> all;
    synchronized (this) {
      closed = true;
      all = List.copyOf(owned);
      owned.clear();
      resources.clear();
    }
    all.forEach(this::free);
  }

  private void free(Owned one) {
    try {
      one.resource().close();
    } catch (Throwable e) {
      LOG.warn("Could not free {} of {}", one.what(), id, e);
    }
  }

  /** The live confs. This map is also the lock under which writes are validated. */
  private Map<String, String> confs() {
    return holder.session().sessionState().conf().settings();
  }
}
