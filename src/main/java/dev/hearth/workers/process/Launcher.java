package dev.hearth.workers.process;

import dev.hearth.common.SessionId;
import dev.hearth.python.Installation;
import dev.hearth.secrecy.PrivateVariables;
import dev.hearth.variables.Variables;
import dev.hearth.workers.BaseVariables;
import dev.hearth.workers.Deadline;
import dev.hearth.workers.WorkerRequest;
import dev.hearth.workers.output.LastLines;
import dev.hearth.workers.output.OutputSource;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts a new interpreter, through hearth_worker/launcher.py. */
public final class Launcher {

  /** Linux refuses to exec with one entry of this size, its final NUL included. */
  private static final int MAX_ENTRY_BYTES = 128 << 10;

  /** Well within what Linux and macOS allow for all entries together. */
  private static final int MAX_TOTAL_BYTES = 512 << 10;

  /**
   * What a new interpreter starts with.
   *
   * @param interpreter null for this JVM's own
   * @param folder the session's uploads, or null for a process without any
   * @param session the session that its output belongs to
   * @param secrets the values to mask in that output
   */
  public record Start(
      @Nullable String interpreter,
      Map<String, String> variables,
      @Nullable Path folder,
      @Nullable SessionId session,
      Variables secrets) {
    @Override
    public String toString() {
      return "Start[" + variables.size() + " variables]";
    }
  }

  private final PythonRuntime runtime;

  public Launcher(PythonRuntime runtime) {
    this.runtime = runtime;
  }

  public PythonProcess worker(Start start, WorkerRequest request, Deadline deadline)
      throws IOException {
    try (Rendezvous rendezvous = runtime.rendezvous(request.streaming())) {
      return launch(start, List.of("worker"), request, rendezvous, deadline, spawned -> {});
    }
  }

  /** Returns when the imports are done. {@code onSpawn} hears of the process before they begin. */
  public PythonProcess forkServer(
      Start start, List<String> preload, Deadline deadline, Consumer<ProcessHandle> onSpawn)
      throws IOException {
    List<String> role = new ArrayList<>(List.of("fork-server"));
    role.addAll(preload);
    try (Rendezvous rendezvous = runtime.rendezvous(false)) {
      return launch(start, role, null, rendezvous, deadline, onSpawn);
    }
  }

  /**
   * The variables that fit within exec's limits, chosen smallest first. The others are set just
   * after the start.
   */
  public static Map<String, String> fitForExec(Map<String, String> variables) {
    Map<String, Long> sizes = new HashMap<>();
    variables.forEach((name, value) -> sizes.put(name, Variables.sizeBytes(name, value) + 2));
    Map<String, String> fitting = new HashMap<>();
    long total = 0;
    for (var size : sizes.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList()) {
      total += size.getValue();
      if (size.getValue() < MAX_ENTRY_BYTES && total <= MAX_TOTAL_BYTES) {
        fitting.put(size.getKey(), variables.get(size.getKey()));
      }
    }
    return fitting;
  }

  /**
   * A copy whose PYTHONPATH holds Hearth's entries, then the session's, then the inherited ones.
   */
  public Map<String, String> withWholePath(Map<String, String> variables) throws IOException {
    List<String> path = new ArrayList<>(runtime.installation().pythonPath());
    path.add(variables.get(BaseVariables.PYTHON_PATH));
    path.add(runtime.base().inherited(BaseVariables.PYTHON_PATH));
    path.removeIf(entry -> entry == null || entry.isEmpty());
    Map<String, String> whole = new HashMap<>(variables);
    whole.put(BaseVariables.PYTHON_PATH, String.join(File.pathSeparator, path));
    return whole;
  }

  /**
   * @param request null for a fork server
   */
  private PythonProcess launch(
      Start start,
      List<String> role,
      @Nullable WorkerRequest request,
      Rendezvous rendezvous,
      Deadline deadline,
      Consumer<ProcessHandle> onSpawn)
      throws IOException {
    Map<String, String> preset = fitForExec(withWholePath(start.variables()));
    Map<String, String> sent = withWholePath(Map.of());
    runtime.base().additions().forEach(sent::putIfAbsent);
    sent.putAll(preset);
    sent.put("PYTHON_WORKER_FACTORY_RENDEZVOUS", rendezvous.address());

    ProcessReaper reaper = runtime.reaper();
    Process process = spawn(start, role);
    onSpawn.accept(process.toHandle());
    OutputSource source = new OutputSource(start.session(), process.pid(), start.secrets());
    LastLines printed =
        runtime.output().follow(source, process, request == null ? null : request.logSession());
    Link link = null;
    try {
      // Register the process before sending its variables. The launcher runs none of the session's
      // code until its input has ended.
      reaper.watch(
          process.pid(), request == null ? ProcessReaper.Kind.SERVER : ProcessReaper.Kind.WORKER);
      try (OutputStream input = process.getOutputStream()) {
        input.write(Link.encode(Link.entries(sent)));
      }
      link = rendezvous.accept(deadline, process::isAlive);
      return new PythonProcess(process.toHandle(), link, reaper, Set.copyOf(preset.keySet()));
    } catch (IOException e) {
      String why =
          process.isAlive() ? e.getMessage() : "Python exited with status " + process.exitValue();
      throw new IOException(why + "\n" + printed.quote(), e);
    } finally {
      if (link == null) {
        reaper.kill(process.toHandle());
        process.destroyForcibly();
      }
    }
  }

  private Process spawn(Start start, List<String> role) throws IOException {
    Installation installation = runtime.installation();
    String script = installation.modules().resolve("hearth_worker/launcher.py").toString();
    List<String> arguments = new ArrayList<>(List.of(installation.python(), "-S", script));
    arguments.add(Objects.requireNonNullElse(start.interpreter(), installation.executable()));
    arguments.addAll(List.of("-m", "hearth_worker"));
    arguments.addAll(role);
    Path folder = Objects.requireNonNullElse(start.folder(), installation.root());
    return PrivateVariables.command(arguments).directory(folder.toFile()).start();
  }
}
