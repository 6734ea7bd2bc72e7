package dev.hearth.python;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the probe has found out about confining workers on this machine.
 *
 * @param problem why the kernel cannot do it
 * @param readable the real paths of the system's and the interpreter's files and folders
 */
public record MachineConfinement(Optional<String> problem, List<String> readable) {
  public MachineConfinement {
    readable = List.copyOf(readable);
  }

  static MachineConfinement read(Path answer) throws IOException {
    List<String> lines = Files.readAllLines(answer);
    return new MachineConfinement(
        Optional.of(lines.get(0)).filter(line -> !line.isEmpty()), lines.subList(1, lines.size()));
  }

  /** The same, where workers also need these. */
  public MachineConfinement alsoReading(List<String> paths) {
    Stream<String> more = paths.stream().map(path -> real(Path.of(path)).toString());
    return new MachineConfinement(problem, Stream.concat(readable.stream(), more).toList());
  }

  /** Says which of these private places every worker could read. Landlock can make no exception. */
  public Optional<String> exposure(List<Path> secrets) {
    for (Path secret : secrets) {
      for (String folder : Iterables.concat(readable, List.of("/dev/shm"))) {
        if (real(secret).startsWith(folder)) {
          return Optional.of(
              "Every worker could read %s, because it needs what else is in %s. Move it."
                  .formatted(secret, folder));
        }
      }
    }
    return Optional.empty();
  }

  private static Path real(Path path) {
    try {
      return path.toFile().getCanonicalFile().toPath();
    } catch (IOException e) {
      return path.toAbsolutePath();
    }
  }
}
