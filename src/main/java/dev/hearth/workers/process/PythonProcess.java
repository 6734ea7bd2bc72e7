package dev.hearth.workers.process;

import java.util.Set;

/**
 * A Python process that has connected to the JVM and is registered with the reaper.
 *
 * @param preset the names of the variables that it was started with
 */
public record PythonProcess(
    ProcessHandle handle, Link link, ProcessReaper reaper, Set<String> preset) {

  /**
   * Kills it as its {@link ProcessReaper.Kind} says. The connection stays open, so that its last
   * output can be read.
   */
  public void kill() {
    reaper.kill(handle);
  }

  public void close() {
    kill();
    link.close();
  }
}
