package dev.hearth.workers.process;

import dev.hearth.python.MachineConfinement;
import dev.hearth.python.provision.WorkerFiles;
import dev.hearth.session.snapshot.GrantedFolders;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.workers.WorkerRequest;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a confined user's process may use, besides the system and the server's Python. Processes
 * with equal confines may be forked from one another.
 *
 * @param interpreter that of the environment which was built for it, if there is one
 * @param uploads the folder of all its session's uploads, if it has any
 */
public record Confines(
    String user,
    Path home,
    @Nullable Path interpreter,
    @Nullable Path uploads,
    GrantedFolders granted) {

  /** Null for a request that is not confined. */
  public static @Nullable Confines of(WorkerRequest request, WorkerFiles files) {
    WorkerSpec spec = request.spec();
    String home = spec.home();
    if (home == null) {
      return null;
    }
    String built = spec.interpreter() == null ? files.interpreter() : null;
    return new Confines(
        request.user(),
        Path.of(home),
        built == null ? null : Path.of(built),
        spec.uploads().version().isEmpty() ? null : files.folder().getParent(),
        spec.folders());
  }

  /** In the form that hearth_worker/confinement reads. */
  String lines(MachineConfinement machine, Path temporary) throws IOException {
    List<String> lines = new ArrayList<>(List.of("h" + home, "t" + temporary));
    machine.readable().forEach(path -> lines.add("r" + path));
    for (String line : granted.marks()) {
      if (isSoundHere(new File(line.substring(1)), temporary)) {
        lines.add(line);
      }
    }
    if (uploads != null) {
      lines.add("r" + uploads);
    }
    if (interpreter != null) {
      // The environment's folder holds venv/bin/python, which is a link to bin/python of a prefix.
      lines.add("r" + interpreter.resolve("../../..").normalize());
      lines.add("p" + interpreter.toRealPath().resolve("../..").normalize());
    }
    return String.join("\n", lines);
  }

  /**
   * A grant was checked on the driver, when it was made. Here and now its path may be missing, lead
   * elsewhere, or hold every user's temporary files.
   */
  private static boolean isSoundHere(File folder, Path temporary) {
    try {
      return folder.exists()
          && folder.getCanonicalFile().equals(folder)
          && !temporary.toFile().getCanonicalPath().startsWith(folder + "/");
    } catch (IOException e) {
      return false;
    }
  }
}
