package dev.hearth.workers.process;

import dev.hearth.python.Installation;
import dev.hearth.workers.BaseVariables;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.output.WorkerOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's interpreter, Hearth's modules for it and the reaper. They are set up at their first
 * use, so an executor without Python still runs every other query.
 */
public final class PythonRuntime {
  private final String python;
  private final Path scratch;
  private final Path sockets;
  private final BaseVariables base;
  private final WorkerOutput output;
  private @Nullable Installation installation;
  private volatile @Nullable ProcessReaper reaper;
  private boolean closed;

  public PythonRuntime(
      String python, Path scratch, Path sockets, BaseVariables base, WorkerOutput output) {
    this.python = python;
    this.scratch = scratch;
    this.sockets = sockets;
    this.base = base;
    this.output = output;
  }

  /** Takes the scratch and socket folders from Spark's confs and this JVM's environment. */
  public static PythonRuntime of(String python, SparkConf conf, BaseVariables base) {
    return new PythonRuntime(
        python,
        Scratch.folder(conf),
        SocketFolder.choose(conf, System.getenv()),
        base,
        WorkerOutput.toStandardError(WorkerSettings.from(conf).maxOutputBytes()));
  }

  public WorkerOutput output() {
    return output;
  }

  public BaseVariables base() {
    return base;
  }

  synchronized Installation installation() throws IOException {
    if (closed) {
      throw new IOException("the pool has been shut down");
    }
    if (installation == null) {
      installation = Installation.create(python, scratch);
      reaper = new ProcessReaper(installation);
    }
    return installation;
  }

  ProcessReaper reaper() throws IOException {
    installation();
    return Objects.requireNonNull(reaper);
  }

  /**
   * Spark's streaming runners assume a TCP connection unless {@code
   * spark.python.unix.domain.socket.enabled} is set.
   */
  public Rendezvous rendezvous(boolean streaming) throws IOException {
    return streaming && !base.unixSocketsEverywhere()
        ? Rendezvous.loopback()
        : Rendezvous.unix(sockets);
  }

  public void maintain() throws IOException {
    ProcessReaper running = reaper;
    if (running != null) {
      running.replaceIfDead();
    }
  }

  public synchronized void close() {
    closed = true;
    if (reaper != null) {
      reaper.close();
    }
    output.close();
  }
}
