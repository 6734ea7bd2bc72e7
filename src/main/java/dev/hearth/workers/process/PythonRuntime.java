package dev.hearth.workers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.hearth.common.SessionId;
import dev.hearth.python.Installation;
import dev.hearth.workers.BaseVariables;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.output.WorkerOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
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
  private final BaseVariables confinedBase;
  private final WorkerOutput output;
  private final TemporaryFolders temporary;
  private final HashFunction secrets =
      Hashing.hmacSha256(UUID.randomUUID().toString().getBytes(UTF_8));
  private @Nullable Installation installation;
  private volatile @Nullable ProcessReaper reaper;
  private boolean closed;

  public PythonRuntime(
      String python,
      Path scratch,
      Path sockets,
      BaseVariables base,
      List<String> inheritedWhenConfined,
      WorkerOutput output) {
    this.python = python;
    this.scratch = scratch;
    this.sockets = sockets;
    this.base = base;
    this.confinedBase = base.forConfined(inheritedWhenConfined);
    this.temporary = new TemporaryFolders(sockets);
    this.output = output;
  }

  /** Takes the scratch and socket folders from Spark's confs and this JVM's environment. */
  public static PythonRuntime of(String python, SparkConf conf, BaseVariables base) {
    WorkerSettings settings = WorkerSettings.from(conf);
    return new PythonRuntime(
        python,
        Scratch.folder(conf),
        SocketFolder.choose(conf, System.getenv()),
        base,
        settings.inheritedVariables(),
        WorkerOutput.toStandardError(settings.maxOutputBytes()));
  }

  public WorkerOutput output() {
    return output;
  }

  public BaseVariables base(boolean confined) {
    return confined ? confinedBase : base;
  }

  /** What a session's workers show to be served by this JVM's state servers. */
  public String stateSecret(@Nullable SessionId session) {
    String name = session == null ? "" : session.sessionId() + "/" + session.userId();
    return secrets.hashString(name, UTF_8).toString();
  }

  /** Deletes the temporary files of a confined session's workers. */
  public void forget(SessionId session) {
    temporary.remove(session);
  }

  TemporaryFolders temporary() {
    return temporary;
  }

  synchronized Installation installation() throws IOException {
    if (closed) {
      throw new IOException("the pool has been shut down");
    }
    if (installation == null) {
      installation = Installation.create(python, scratch);
      reaper = new ProcessReaper(installation, temporary.root());
    }
    return installation;
  }

  ProcessReaper reaper() throws IOException {
    installation();
    return Objects.requireNonNull(reaper);
  }

  /**
   * Spark's streaming runners assume a TCP connection unless {@code
   * spark.python.unix.domain.socket.enabled} is set. A process that is confined already can reach
   * no Unix socket of the server's.
   */
  public Rendezvous rendezvous(boolean streaming, boolean confined) throws IOException {
    return confined || (streaming && !base.unixSocketsEverywhere())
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
