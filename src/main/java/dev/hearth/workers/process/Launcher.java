package dev.hearth.workers.process;

import dev.hearth.common.SessionId;
import dev.hearth.python.Installation;
import dev.hearth.python.MachineConfinement;
import dev.hearth.secrecy.PrivateVariables;
import dev.hearth.variables.Variables;
import dev.hearth.workers.BaseVariables;
import dev.hearth.workers.Deadline;
import dev.hearth.workers.Failures;
import dev.hearth.workers.WorkerRequest;
import dev.hearth.workers.output.LastLines;
import dev.hearth.workers.output.OutputSource;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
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

  private static final String OWN = "PYTHON_WORKER_FACTORY_";
  private static final String CONFINES = OWN + "CONFINES";

  /**
   * What a new interpreter starts with.
   *
   * @param interpreter null for this JVM's own
   * @param folder the session's uploads, or null for a process without any
   * @param session the session that its output belongs to
   * @param secrets the values to mask in that output
   * @param forConfined whether it inherits only the variables that a confined user may see
   * @param confines null if it is not confined from its first moment
   */
  public record Start(
      @Nullable String interpreter,
      Map<String, String> variables,
      @Nullable Path folder,
      @Nullable SessionId session,
      Variables secrets,
      boolean forConfined,
      @Nullable Confines confines) {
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
    try (Rendezvous rendezvous =
        runtime.rendezvous(request.streaming(), start.confines() != null)) {
      return launch(start, List.of("worker"), request, rendezvous, deadline, spawned -> {});
    }
  }

  /** Returns when the imports are done. {@code onSpawn} hears of the process before they begin. */
  public PythonProcess forkServer(
      Start start, List<String> preload, Deadline deadline, Consumer<ProcessHandle> onSpawn)
      throws IOException {
    List<String> role = new ArrayList<>(List.of("fork-server"));
    role.addAll(preload);
    try (Rendezvous rendezvous = runtime.rendezvous(false, start.confines() != null)) {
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
    path.add(runtime.base(false).inherited(BaseVariables.PYTHON_PATH));
    path.removeIf(entry -> entry == null || entry.isEmpty());
    Map<String, String> whole = new HashMap<>(variables);
    whole.put(BaseVariables.PYTHON_PATH, String.join(File.pathSeparator, path));
    return whole;
  }

  /**
   * The variables that confine a process and lead it to its folders. It gets them at its launch, or
   * else with its session.
   *
   * @param session null for a process that serves several of the user's
   */
  public Map<String, String> confining(Confines confines, @Nullable SessionId session)
      throws IOException {
    Installation installation = runtime.installation();
    Path ofUser = runtime.temporary().of(confines.user());
    MachineConfinement machine =
        installation.confinement().alsoReading(runtime.base(true).configuredPaths());
    // An executor's settings may differ from those that the server has checked at its start.
    machine.exposure(List.of(ofUser, installation.root())).ifPresent(Failures::raise);
    String temporary = (session == null ? ofUser : runtime.temporary().of(session)).toString();
    return Map.of(
        CONFINES,
        confines.lines(machine, ofUser),
        OWN + "TEMPORARY",
        temporary,
        "TMPDIR",
        temporary,
        // An executor that does not share the homes still needs a place for libraries' caches.
        "HOME",
        Files.isDirectory(confines.home()) ? confines.home().toString() : temporary);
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
    Set<String> given = new HashSet<>(preset.keySet());
    Map<String, String> sent = withWholePath(Map.of());
    runtime.base(start.forConfined()).additions().forEach(sent::putIfAbsent);
    Confines confines = start.confines();
    if (confines != null) {
      sent.putAll(confining(confines, null));
      sent.put(OWN + "FOLDER", folderOf(start).toString());
      given.add(CONFINES);
    }
    if (start.forConfined()) {
      sent.put(OWN + "INHERITS_NOTHING", "");
    }
    sent.putAll(preset);
    sent.put(OWN + "RENDEZVOUS", rendezvous.address());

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
      return new PythonProcess(process.toHandle(), link, reaper, Set.copyOf(given));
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
    Path folder = start.confines() == null ? folderOf(start) : installation.root();
    return PrivateVariables.command(arguments).directory(folder.toFile()).start();
  }

  private Path folderOf(Start start) throws IOException {
    return Objects.requireNonNullElse(start.folder(), runtime.installation().root());
  }
}
