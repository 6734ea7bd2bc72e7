package dev.hearth.workers.fork;

import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import dev.hearth.workers.ForkServerReport;
import dev.hearth.workers.Revocation;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.caps.ResidentMemory;
import dev.hearth.workers.process.PythonRuntime;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's fork servers: a shared one that holds no session's variables, and a capped number for
 * other recipes. A server that holds a session's variables or uploads stops when the last session
 * that used it ends.
 */
public final class ForkServers {
  /** How long after a failed start the shared server is tried again. */
  private static final Duration RETRY_PAUSE = Duration.ofMinutes(1);

  /** Keeps a server from being evicted or expired while a worker is started from it. */
  final class Use implements AutoCloseable {
    private final Entry entry;

    private Use(Entry entry) {
      this.entry = entry;
    }

    ForkServer server() {
      return entry.server;
    }

    @Override
    public void close() {
      release(entry);
    }
  }

  private static final class Entry {
    final ForkRule.Recipe recipe;
    final ForkServer server;
    final Stopwatch created = Stopwatch.start();
    final Set<SessionId> sessions = new HashSet<>();
    Stopwatch lastUsed = created;
    int uses;

    Entry(ForkRule.Recipe recipe, ForkServer server) {
      this.recipe = recipe;
      this.server = server;
    }

    ForkServerReport report(ProcessHandle process) {
      long bytes = ResidentMemory.alone(process.pid()).orElse(0);
      return new ForkServerReport(List.copyOf(sessions), process.pid(), bytes);
    }
  }

  private final PythonRuntime runtime;
  private final WorkerSettings settings;
  private final ForkRule.Recipe shared;
  private final Map<ForkRule.Recipe, Entry> entries = new HashMap<>();
  private volatile Stopwatch lastActivity = Stopwatch.start();
  private boolean closed;

  public ForkServers(PythonRuntime runtime, WorkerSettings settings) {
    this.runtime = runtime;
    this.settings = settings;
    this.shared = ForkRule.Recipe.shared(settings.mostlyConfined());
  }

  /** Any task, with Python or without, is a sign that the shared server will be wanted. */
  public void noteActivity() {
    lastActivity = Stopwatch.start();
  }

  /** The one that is kept running. The server's own work uses it too. */
  ForkRule.Recipe shared() {
    return shared;
  }

  /** The recipe's server, started if need be. Empty if there is no room for another. */
  synchronized Optional<Use> use(ForkRule.Recipe recipe, @Nullable SessionId session) {
    noteActivity();
    stopIf(entry -> entry.recipe.equals(recipe) && entry.server.isDead());
    if (!settings.forks() || closed || !(entries.containsKey(recipe) || makeRoomFor(recipe))) {
      return Optional.empty();
    }
    Entry entry = entries.computeIfAbsent(recipe, unused -> start(recipe, session));
    entry.uses++;
    if (session != null && !recipe.isSessionFree()) {
      entry.sessions.add(session);
    }
    return Optional.of(new Use(entry));
  }

  public synchronized void revoke(Revocation revocation) {
    for (Entry entry : entries.values()) {
      ForkRule.SessionFiles sessionFiles = entry.recipe.sessionFiles();
      Set<String> names = entry.recipe.revocable();
      if (revocation.covers(
          revocation.session(), names, sessionFiles == null ? null : sessionFiles.version())) {
        entry.sessions.remove(revocation.session());
      }
    }
    stopIf(this::isUnwanted);
  }

  /** Stops what has expired, and keeps the shared server running while there is activity. */
  public synchronized void maintain() {
    stopIf(entry -> entry.server.isDead() || isUnwanted(entry));
    if (settings.forks() && !closed && !lastActivity.hasRun(settings.sharedIdleTime())) {
      entries.computeIfAbsent(shared, recipe -> start(recipe, null));
    }
  }

  /** Forks a spare worker on each server that a new session could use. */
  public void keepSpares() throws IOException {
    List<Entry> open;
    synchronized (this) {
      open = entries.values().stream().filter(entry -> entry.recipe.isSessionFree()).toList();
    }
    for (Entry entry : open) {
      entry.server.keepSpare();
    }
  }

  /** Counts those that are still being launched too. */
  synchronized int count() {
    return (int) entries.values().stream().filter(entry -> !entry.server.hasFailed()).count();
  }

  public synchronized List<ForkServerReport> reports() {
    return entries.values().stream()
        .flatMap(entry -> entry.server.process().map(entry::report).stream())
        .sorted(Comparator.comparingLong(ForkServerReport::pid))
        .toList();
  }

  public synchronized void close() {
    closed = true;
    stopIf(entry -> true);
  }

  private synchronized void release(Entry released) {
    released.uses--;
    released.lastUsed = Stopwatch.start();
    stopIf(this::isUnwanted);
  }

  private boolean isUnwanted(Entry entry) {
    if (entry.uses > 0) {
      return false;
    }
    if (entry.recipe.equals(shared)) {
      return lastActivity.hasRun(settings.sharedIdleTime())
          || (entry.server.hasFailed() && entry.created.hasRun(RETRY_PAUSE));
    }
    // If it is still starting and has no uses, every task that waited for it was cancelled.
    return (entry.sessions.isEmpty() && !entry.recipe.isSessionFree())
        || entry.server.isStarting()
        || entry.lastUsed.hasRun(settings.idleTime());
  }

  private boolean makeRoomFor(ForkRule.Recipe recipe) {
    List<Entry> capped =
        entries.values().stream().filter(entry -> !entry.recipe.equals(shared)).toList();
    if (recipe.equals(shared) || capped.size() < settings.maxForkServers()) {
      return true;
    }
    Optional<Entry> oldest =
        capped.stream()
            .filter(entry -> entry.uses == 0)
            .min(Comparator.comparingLong(entry -> entry.lastUsed.nanos()));
    oldest.ifPresent(evicted -> stopIf(evicted::equals));
    return oldest.isPresent();
  }

  private Entry start(ForkRule.Recipe recipe, @Nullable SessionId session) {
    SessionId owner = recipe.sessionFiles() == null ? null : session;
    return new Entry(recipe, ForkServer.start(runtime, recipe, owner, settings));
  }

  private void stopIf(Predicate<Entry> condition) {
    for (Entry entry : entries.values().stream().filter(condition).toList()) {
      entries.remove(entry.recipe);
      entry.server.stop();
    }
  }
}
