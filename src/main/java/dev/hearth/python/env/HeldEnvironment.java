package dev.hearth.python.env;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/** An installed environment, which stays on disk until this is closed. */
public final class HeldEnvironment implements AutoCloseable {
  private final Lock lock;
  private final Path folder;
  private final Runnable release;
  private final AtomicBoolean closed = new AtomicBoolean();

  HeldEnvironment(Lock lock, Path folder, Runnable release) {
    this.lock = lock;
    this.folder = folder;
    this.release = release;
  }

  public String id() {
    return lock.id();
  }

  public Lock lock() {
    return lock;
  }

  /** The environment's Python, which needs no PYTHONPATH. A rebuild changes this path. */
  public String interpreter() {
    return folder.resolve(InstalledEnvironments.INTERPRETER).toString();
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      release.run();
    }
  }
}
