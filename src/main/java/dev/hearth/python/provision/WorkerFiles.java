package dev.hearth.python.provision;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The interpreter and the uploads of one worker. They stay on disk until this is closed. */
public final class WorkerFiles implements AutoCloseable {
  private final @Nullable String interpreter;
  private final Path folder;
  private final Runnable release;
  private final AtomicBoolean closed = new AtomicBoolean();

  WorkerFiles(@Nullable String interpreter, Path folder, Runnable release) {
    this.interpreter = interpreter;
    this.folder = folder;
    this.release = release;
  }

  /** Null for this JVM's default interpreter. */
  public @Nullable String interpreter() {
    return interpreter;
  }

  /** The folder with the session's uploads. Without a session it is the JVM's working folder. */
  public Path folder() {
    return folder;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      release.run();
    }
  }
}
