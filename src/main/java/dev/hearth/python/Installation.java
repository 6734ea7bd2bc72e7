package dev.hearth.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.secrecy.PrivateVariables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.package$;

/**
 * Hearth's Python modules, unpacked for an interpreter whose Python and PySpark versions have been
 * checked by hearth_worker/probe.py.
 *
 * @param python the command as it was configured, which may be a wrapper
 * @param executable the interpreter behind that command
 * @param version such as 3.11.7
 * @param pythonPath the first entries of every worker's {@code PYTHONPATH}
 */
public record Installation(
    Path root,
    String python,
    String executable,
    String version,
    List<String> pythonPath,
    MachineConfinement confinement) {
  private static final Duration PROBE_LIMIT = Duration.ofSeconds(30);

  /** The exception's message is one line with the cause and the remedy. */
  public static Installation create(String configured, Path scratch) throws IOException {
    // Made absolute, because a worker's working folder is its session's.
    String python =
        configured.contains("/") ? Path.of(configured).toAbsolutePath().toString() : configured;
    Path root = Files.createTempDirectory(scratch, "python");
    try {
      Path modules = root.resolve("modules");
      PythonSources.copyTo(modules);
      List<String> answer = probe(python, root, modules);
      if (answer.size() == 1) {
        throw new IOException(python + " " + answer.get(0));
      }
      List<String> path =
          Stream.concat(Stream.of(modules.toString()), answer.stream().skip(2)).toList();
      return new Installation(
          root,
          python,
          answer.get(0),
          answer.get(1),
          path,
          MachineConfinement.read(root.resolve("probe.txt.confinement")));
    } catch (IOException e) {
      JavaUtils.deleteQuietly(root.toFile());
      throw e;
    }
  }

  public Path modules() {
    return root.resolve("modules");
  }

  /**
   * Runs the probe. It answers with one line of complaint, or with the executable, the version and
   * the PYTHONPATH entries.
   */
  private static List<String> probe(String python, Path root, Path modules) throws IOException {
    Path answer = root.resolve("probe.txt");
    Path log = root.resolve("probe.log");
    String script = modules.resolve("hearth_worker/probe.py").toString();
    Process process;
    try {
      process =
          PrivateVariables.command(
                  List.of(
                      python,
                      script,
                      modules.toString(),
                      answer.toString(),
                      package$.MODULE$.SPARK_VERSION()))
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException e) {
      throw unusable(python, "does not exist or cannot be run");
    }
    try {
      if (!process.waitFor(PROBE_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        throw unusable(python, "did not answer in " + PROBE_LIMIT.toSeconds() + " s");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw unusable(python, "was interrupted");
    } finally {
      process.destroyForcibly();
    }
    if (!Files.exists(answer)) {
      String printed = new String(Files.readAllBytes(log), UTF_8).strip();
      String last = printed.substring(printed.lastIndexOf('\n') + 1);
      throw unusable(
          python, "is not a working Python 3" + (last.isEmpty() ? "" : " (" + last + ")"));
    }
    return Files.readAllLines(answer);
  }

  private static IOException unusable(String python, String why) {
    return new IOException(
        ("The workers' interpreter %s %s. Point HEARTH_PYTHON, or on an executor"
                + " spark.executorEnv.HEARTH_PYTHON, at Python 3.10 or newer with PySpark.")
            .formatted(python, why));
  }
}
