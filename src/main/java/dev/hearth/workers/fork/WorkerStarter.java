package dev.hearth.workers.fork;

import static java.util.Objects.requireNonNull;

import dev.hearth.python.provision.WorkerFiles;
import dev.hearth.session.snapshot.Preload;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.workers.Deadline;
import dev.hearth.workers.Failures;
import dev.hearth.workers.StartPath;
import dev.hearth.workers.WorkerRequest;
import dev.hearth.workers.WorkerVariables;
import dev.hearth.workers.output.OutputSource;
import dev.hearth.workers.process.Confines;
import dev.hearth.workers.process.Launcher;
import dev.hearth.workers.process.Link;
import dev.hearth.workers.process.PythonProcess;
import dev.hearth.workers.process.PythonRuntime;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts one worker by the fastest path that a function cannot tell from a fresh interpreter. */
public final class WorkerStarter {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerStarter.class);

  /** A fork server that dies is replaced once. After that the worker starts cold. */
  private static final int FORK_ATTEMPTS = 2;

  static final String NO_START = "The Python worker could not start:\n";

  /** A worker that is ready for its first task. */
  public record Started(PythonProcess process, StartPath path) {}

  private final PythonRuntime runtime;
  private final ForkServers servers;
  private final ForkRule rule;
  private final Launcher launcher;

  public WorkerStarter(PythonRuntime runtime, ForkServers servers, ForkRule rule) {
    this.runtime = runtime;
    this.servers = servers;
    this.rule = rule;
    this.launcher = new Launcher(runtime);
  }

  public Started start(WorkerRequest request, WorkerFiles files, Deadline deadline)
      throws IOException {
    Confines confines = Confines.of(request, files);
    WorkerVariables variables = WorkerVariables.of(request, runtime.base(confines != null));
    for (int attempt = 0;
        attempt < FORK_ATTEMPTS && ForkRule.allowsFork(request.spec());
        attempt++) {
      try {
        Optional<Started> forked = fork(request, files, variables, Set.of(), deadline);
        if (forked.isEmpty()) {
          break;
        }
        assign(forked.get().process(), true, request, files, variables, deadline);
        return forked.get();
      } catch (IOException e) {
        LOG.warn("A fork of {} failed: {}", request, e.getMessage());
        deadline.check();
      }
    }
    deadline.check();
    PythonProcess process =
        launcher.worker(
            new Launcher.Start(
                files.interpreter(),
                variables.all(),
                files.folder(),
                request.session(),
                request.spec().environment(),
                confines != null,
                confines),
            request,
            deadline);
    try {
      assign(process, false, request, files, variables, deadline);
    } catch (IOException e) {
      throw request.spec().preload().isEmpty()
          ? e
          : new IOException(
              "Python crashed or was killed while it imported the modules of " + Preload.CONF, e);
    }
    return new Started(process, StartPath.COLD);
  }

  /** Returns empty if the worker needs a new interpreter. */
  private Optional<Started> fork(
      WorkerRequest request,
      WorkerFiles files,
      WorkerVariables variables,
      Set<String> observed,
      Deadline deadline)
      throws IOException {
    Path folder = files.folder();
    WorkerSpec spec = request.spec().withVariables(variables.session());
    Function<Set<String>, ForkRule.Recipe> recipes =
        read ->
            request.snapshot() == null
                ? servers.shared()
                : rule.recipe(spec, files.interpreter(), folder, read, Confines.of(request, files));
    ForkRule.Recipe recipe = recipes.apply(observed);
    Optional<ForkServers.Use> found = servers.use(recipe, request.session());
    if (found.isEmpty()) {
      return Optional.empty();
    }
    Set<String> allObserved = new HashSet<>(observed);
    try (ForkServers.Use use = found.get()) {
      ForkServer server = use.server();
      StartPath path = server.isStarting() ? StartPath.COLD : StartPath.WARM;
      Optional<ForkServer.Ready> ready = server.awaitReady(deadline);
      if (ready.isEmpty()
          || (recipe.sessionFiles() == null
              && UploadedModules.shadowAny(folder, ready.get().modules()))) {
        return Optional.empty();
      }
      allObserved.addAll(ready.get().namesRead());
      if (recipe.equals(recipes.apply(allObserved))) {
        return Optional.of(new Started(server.child(request.streaming(), deadline), path));
      }
    }
    // The imports read a variable that this session sets, so try again with a fork server that is
    // started with it.
    return fork(request, files, variables, allObserved, deadline);
  }

  /** Sends the process its session's folder and remaining variables. Kills it if that fails. */
  private void assign(
      PythonProcess process,
      boolean forked,
      WorkerRequest request,
      WorkerFiles files,
      WorkerVariables variables,
      Deadline deadline)
      throws IOException {
    boolean assigned = false;
    try {
      Map<String, String> late = launcher.withWholePath(variables.all());
      late.put("PYTHON_WORKER_FACTORY_STATE_SECRET", runtime.stateSecret(request.session()));
      Path working = request.workingFolder(files.folder());
      Confines confines = Confines.of(request, files);
      if (confines != null) {
        Map<String, String> confining = launcher.confining(confines, request.session());
        confining.forEach(late::putIfAbsent);
        working =
            request.startsInUploads()
                ? files.folder()
                : Path.of(requireNonNull(confining.get("HOME")));
      }
      late.keySet().removeAll(process.preset());
      List<String> job =
          new ArrayList<>(
              List.of(
                  request.module(),
                  String.valueOf(request.streaming()),
                  working.toString(),
                  files.folder().toString(),
                  String.join(",", request.spec().preload().modules())));
      job.addAll(Link.entries(late));
      if (forked) {
        // Before the message, after which the session's code could put another file in their place.
        OutputSource source =
            new OutputSource(
                request.session(), process.handle().pid(), request.spec().environment());
        runtime.output().followFork(source, request.logSession());
      }
      process.link().send(job, deadline);
      List<String> errors = process.link().receive(deadline);
      if (!errors.isEmpty()) {
        throw Failures.raise(NO_START + errors.get(0));
      }

      assigned = true;
    } finally {
      if (!assigned) {
        process.close();
      }
    }
  }
}
