package dev.hearth.python.setup;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.hearth.common.Wait;
import dev.hearth.python.env.Lock;
import dev.hearth.python.env.PythonEnvironments;
import dev.hearth.session.snapshot.PythonChoice;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A session's builds: the one for its current packages, and those that its queries still await. */
final class SessionBuilds implements AutoCloseable {
  private final DriverStore driverStore;
  private final SessionLocks kept = new SessionLocks();
  private final Runnable onChange;
  private final Map<PythonChoice, EnvironmentBuild> byChoice = new HashMap<>();
  private final Multiset<PythonChoice> waiting = HashMultiset.create();
  private @Nullable PythonChoice present;
  private boolean closed;

  /** The environments that it held before a restart, until a build of its own has ended. */
  private volatile Set<String> inherited = Set.of();

  SessionBuilds(DriverStore driverStore, Runnable onChange) {
    this.driverStore = driverStore;
    this.onChange = onChange;
  }

  Set<String> inherited() {
    return inherited;
  }

  void inherit(Set<String> ids) {
    inherited = ids;
  }

  /** The ids of the environments that the session would need after a restart, sorted. */
  Set<String> held() {
    Set<String> ids = new TreeSet<>(inherited);
    all().stream()
        .filter(one -> one.isDone() && !one.hasFailed())
        .forEach(one -> ids.add(one.id()));
    ids.remove("");
    return ids;
  }

  SessionLocks kept() {
    return kept;
  }

  synchronized List<EnvironmentBuild> all() {
    return List.copyOf(byChoice.values());
  }

  /**
   * Drops the builds of earlier choices, and starts one for this choice if it names packages. A
   * choice of only another Python version is built at its first use.
   */
  synchronized void follow(PythonChoice choice) {
    if (!closed && !choice.equals(present)) {
      present = choice;
      List.copyOf(byChoice.keySet()).stream()
          .filter(old -> !old.equals(choice))
          .forEach(this::drop);
      if (choice.packages().isBlank()) {
        inherited = Set.of();
      } else {
        byChoice.computeIfAbsent(choice, this::begin);
      }
      onChange.run();
    }
  }

  /**
   * Finds or starts the build. With {@code retry} a failed one restarts, as its cause may be gone.
   */
  synchronized EnvironmentBuild of(PythonChoice choice, boolean retry) throws IOException {
    if (closed) {
      throw new IOException("The session has been closed.");
    }
    EnvironmentBuild preparation = byChoice.get(choice);
    if (preparation == null || (retry && preparation.hasFailed())) {
      preparation = begin(choice);
      byChoice.put(choice, preparation);
    }
    return preparation;
  }

  /**
   * Waits for the build. An interrupt also stops the build, unless another query is waiting for it.
   */
  Optional<Lock> await(PythonChoice choice) throws IOException, InterruptedException {
    EnvironmentBuild preparation;
    synchronized (this) {
      preparation = of(choice, true);
      waiting.add(choice);
    }
    try (Wait unused = preparation.isDone() ? null : PythonEnvironments.beginWait()) {
      return preparation.await();
    } finally {
      synchronized (this) {
        waiting.remove(choice);
        if (!preparation.isDone()) {
          drop(choice);
        }
      }
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    byChoice.values().forEach(EnvironmentBuild::close);
    byChoice.clear();
  }

  private EnvironmentBuild begin(PythonChoice choice) {
    EnvironmentBuild build = new EnvironmentBuild(choice, driverStore, kept);
    build.whenEnded(
        () -> {
          inherited = Set.of();
          onChange.run();
        });
    return build;
  }

  private void drop(PythonChoice choice) {
    if (!waiting.contains(choice)) {
      Optional.ofNullable(byChoice.remove(choice)).ifPresent(EnvironmentBuild::close);
    }
  }
}
