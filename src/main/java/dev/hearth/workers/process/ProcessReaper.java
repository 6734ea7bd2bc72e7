package dev.hearth.workers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.python.Installation;
import dev.hearth.secrecy.PrivateVariables;
import dev.hearth.workers.BaseVariables;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Controls hearth_worker/reaper.py, a small process that kills process groups on request, and all
 * of them if the JVM dies. If it dies itself, a new one is started and given the same list.
 */
public final class ProcessReaper {
  private static final Logger LOG = LoggerFactory.getLogger(ProcessReaper.class);
  private static final int EXIT_SECONDS = 3;

  /** What is killed along with a process. In lower case, these are commands of reaper.py. */
  public enum Kind {
    /** Its group and all its descendants. */
    WORKER,
    /** Only its group: a fork server's children are workers. */
    SERVER
  }

  private final Installation installation;
  private final Map<Long, Kind> watched = new HashMap<>();
  private @Nullable Process process;
  private boolean closed;

  private final Path temporary;

  ProcessReaper(Installation installation, Path temporary) {
    this.temporary = temporary;
    this.installation = installation;
  }

  public synchronized void watch(long pid, Kind kind) throws IOException {
    if (closed) {
      throw new IOException("the pool has been shut down");
    }
    tell(line(kind, pid));
    watched.put(pid, kind);
  }

  /** Does nothing for a process that is not watched, so a pid is never killed twice. */
  synchronized void kill(ProcessHandle target) {
    if (closed || !watched.containsKey(target.pid())) {
      return;
    }
    try {
      tell("kill " + target.pid() + "\n");
    } catch (IOException e) {
      LOG.warn("No reaper runs, so process {} is killed without its children", target.pid(), e);
      target.destroyForcibly();
    }
    watched.remove(target.pid());
  }

  synchronized void replaceIfDead() throws IOException {
    if (!closed && (process == null || !process.isAlive())) {
      restart();
    }
  }

  /** Kills all that is still watched, and removes the installation and the temporary files. */
  synchronized void close() {
    try {
      replaceIfDead();
      closed = true;
      Process running = Objects.requireNonNull(process);
      running.getOutputStream().close();
      running.waitFor(EXIT_SECONDS, TimeUnit.SECONDS);
    } catch (IOException e) {
      LOG.warn("The reaper could not end the Python processes", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void tell(String line) throws IOException {
    replaceIfDead();
    try {
      write(line);
    } catch (IOException diedJustNow) {
      restart();
      write(line);
    }
  }

  private void restart() throws IOException {
    String root = installation.root().toString();
    ProcessBuilder builder =
        PrivateVariables.command(
            List.of(
                installation.python(),
                "-S",
                "-m",
                "hearth_worker.reaper",
                root,
                temporary.toString()));
    builder.environment().put(BaseVariables.PYTHON_PATH, installation.modules().toString());
    process =
        builder
            .directory(installation.root().toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    for (Map.Entry<Long, Kind> one : watched.entrySet()) {
      write(line(one.getValue(), one.getKey()));
    }
  }

  private void write(String line) throws IOException {
    OutputStream commands = Objects.requireNonNull(process).getOutputStream();
    commands.write(line.getBytes(UTF_8));
    commands.flush();
  }

  private static String line(Kind kind, long pid) {
    return kind.name().toLowerCase(Locale.ROOT) + " " + pid + "\n";
  }
}
