package dev.hearth.workers.fork;

import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import dev.hearth.common.Threads;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.workers.Deadline;
import dev.hearth.workers.Failures;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.process.Launcher;
import dev.hearth.workers.process.Link;
import dev.hearth.workers.process.ProcessReaper;
import dev.hearth.workers.process.PythonProcess;
import dev.hearth.workers.process.PythonRuntime;
import dev.hearth.workers.process.Rendezvous;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Python process that imports the libraries once and then forks workers. It starts in the
 * background, so that any number of tasks can wait for it.
 */
final class ForkServer {
  private static final Logger LOG = LoggerFactory.getLogger(ForkServer.class);

  /** A fork takes milliseconds. A server that takes this long is stuck, and is replaced. */
  private static final Duration FORK_LIMIT = Duration.ofSeconds(10);

  /**
   * Names the modules that a session preloads. Its presence tells the fork server that it runs in
   * that session's folder.
   */
  private static final String PRELOAD = "PYTHON_WORKER_FACTORY_PRELOAD";

  /**
   * A server whose imports are done.
   *
   * @param namesRead the variables that the imports looked up, or {@code *} for all
   * @param modules the top-level modules that they loaded
   */
  record Ready(PythonProcess process, Set<String> namesRead, Set<String> modules) {}

  private final PythonRuntime runtime;
  private final boolean confined;
  private final CompletableFuture<Optional<Ready>> started = new CompletableFuture<>();
  private final AtomicReference<@Nullable PythonProcess> spare = new AtomicReference<>();
  private volatile boolean stopped;

  /** Known before the imports are done, which can take minutes and much memory. */
  private volatile @Nullable ProcessHandle launched;

  /** Why a session's own module could not be imported. */
  private volatile @Nullable String importError;

  private ForkServer(PythonRuntime runtime, boolean confined) {
    this.runtime = runtime;
    this.confined = confined;
  }

  /**
   * @param owner the session that its output belongs to, or null if it serves several
   */
  static ForkServer start(
      PythonRuntime runtime,
      ForkRule.Recipe recipe,
      @Nullable SessionId owner,
      WorkerSettings settings) {
    ForkServer server = new ForkServer(runtime, recipe.confines() != null);
    Threads.start("hearth-fork-server-start", () -> server.preload(recipe, owner, settings));
    return server;
  }

  /** Its process, from its launch until it ends. */
  Optional<ProcessHandle> process() {
    return Optional.ofNullable(launched).filter(ProcessHandle::isAlive);
  }

  boolean isStarting() {
    return !started.isDone();
  }

  /** Whether it could not start, or found that a fork would not be safe. */
  boolean hasFailed() {
    return started.isDone() && ready().isEmpty();
  }

  /**
   * Whether it should be replaced: it was stopped, it has exited, or a session's import failed,
   * which may succeed next time.
   */
  boolean isDead() {
    return stopped
        || importError != null
        || ready().filter(one -> !one.process().handle().isAlive()).isPresent();
  }

  /**
   * Waits for the imports, and returns empty if the server has failed. Throws if a session's import
   * has failed, since a cold start would fail in the same way.
   */
  Optional<Ready> awaitReady(Deadline deadline) {
    while (true) {
      try {
        Optional<Ready> ready = started.get(Deadline.SLICE_MILLIS, TimeUnit.MILLISECONDS);
        if (importError != null) {
          throw Failures.raise(WorkerStarter.NO_START + importError);
        }
        return ready;
      } catch (TimeoutException notYet) {
        deadline.check();
      } catch (InterruptedException | ExecutionException e) {
        throw SparkErrors.rethrow(e);
      }
    }
  }

  /**
   * Returns the spare or a new child. It is connected, and waits to be told which session it
   * serves.
   */
  PythonProcess child(boolean streaming, Deadline deadline) throws IOException {
    PythonProcess waiting = streaming ? null : spare.getAndSet(null);
    return waiting != null ? waiting : fork(streaming, false, deadline);
  }

  /** Forks a spare child in advance, unless there is one. Only one thread may call this. */
  void keepSpare() throws IOException {
    if (spare.get() == null && ready().isPresent() && !isDead()) {
      spare.set(fork(false, true, new Deadline(FORK_LIMIT.multipliedBy(2), () -> {})));
      if (stopped) {
        closeSpare();
      }
    }
  }

  /** Stops the server and its spare. The workers that it has forked keep running. */
  void stop() {
    stopped = true;
    closeSpare();
    var unused = started.thenAccept(ready -> ready.ifPresent(one -> one.process().close()));
  }

  private void closeSpare() {
    PythonProcess waiting = spare.getAndSet(null);
    if (waiting != null) {
      waiting.close();
    }
  }

  private PythonProcess fork(boolean streaming, boolean asSpare, Deadline deadline)
      throws IOException {
    PythonProcess server = ready().orElseThrow().process();
    Link link;
    try (Rendezvous rendezvous = runtime.rendezvous(streaming, confined)) {
      // A later child inherits the token in its memory, so none is forked while that opens a port.
      synchronized (rendezvous.isOpenToAll() ? this : rendezvous) {
        ask(server, List.of(rendezvous.address(), String.valueOf(asSpare)), deadline);
        Stopwatch asked = Stopwatch.start();
        link = rendezvous.accept(deadline, () -> mayStillAnswer(asked));
      }
    }
    try {
      // A user's code could state another's process, to read its output or have it killed.
      ProcessHandle child =
          ProcessHandle.of(link.pid())
              .filter(stated -> !confined || stated.parent().equals(Optional.of(server.handle())))
              .orElseThrow(() -> new IOException("the fork died at once"));
      server.reaper().watch(child.pid(), ProcessReaper.Kind.WORKER);
      return new PythonProcess(child, link, server.reaper(), server.preset());
    } catch (IOException e) {
      link.close();
      throw e;
    }
  }

  private synchronized void ask(PythonProcess server, List<String> request, Deadline deadline)
      throws IOException {
    try {
      server.link().send(request, deadline);
    } catch (IOException e) {
      stop();
      throw e;
    }
  }

  private boolean mayStillAnswer(Stopwatch asked) {
    if (asked.hasRun(FORK_LIMIT)) {
      stop();
    }
    return !isDead();
  }

  private Optional<Ready> ready() {
    return started.getNow(Optional.empty());
  }

  private void preload(ForkRule.Recipe recipe, @Nullable SessionId owner, WorkerSettings settings) {
    Deadline deadline = new Deadline(settings.startTimeout(), this::checkWanted);
    PythonProcess process = null;
    try {
      ForkRule.SessionFiles sessionFiles = recipe.sessionFiles();
      Map<String, String> variables = new HashMap<>(recipe.variables().variables());
      if (sessionFiles != null) {
        variables.put(PRELOAD, String.join(",", sessionFiles.preload().modules()));
      }
      Launcher.Start start =
          new Launcher.Start(
              recipe.interpreter(),
              variables,
              sessionFiles == null ? null : sessionFiles.folder(),
              owner,
              recipe.variables(),
              recipe.forConfined(),
              recipe.confines());
      process =
          new Launcher(runtime)
              .forkServer(start, settings.preload(), deadline, spawned -> launched = spawned);
      List<String> failure = process.link().receive(deadline);
      if (!failure.isEmpty()) {
        importError = failure.get(0);
        process.close();
        return;
      }
      List<String> fields = process.link().receive(deadline);
      int gap = fields.indexOf("");
      Set<String> namesRead = Set.copyOf(fields.subList(0, gap));
      Set<String> modules = Set.copyOf(fields.subList(gap + 1, fields.size()));
      started.complete(Optional.of(new Ready(process, namesRead, modules)));
    } catch (Exception e) {
      if (process != null) {
        process.close();
      }
      if (!stopped) {
        LOG.warn("A fork server did not start, so its workers start cold: {}", e.getMessage());
      }
    } finally {
      started.complete(Optional.empty());
    }
  }

  private void checkWanted() {
    if (stopped) {
      throw Failures.raise("The fork server is no longer needed.");
    }
  }
}
