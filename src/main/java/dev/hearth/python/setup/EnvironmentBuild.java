package dev.hearth.python.setup;

import com.google.common.base.Throwables;
import dev.hearth.common.Threads;
import dev.hearth.python.env.HeldEnvironment;
import dev.hearth.python.env.Lock;
import dev.hearth.python.env.RequestedLines;
import dev.hearth.python.env.Resolver;
import dev.hearth.python.packages.Requirement;
import dev.hearth.session.snapshot.PythonChoice;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Resolves and builds an environment for one session in the background, and holds it until closed.
 */
final class EnvironmentBuild implements AutoCloseable {
  private final Instant began = Instant.now();
  private final CompletableFuture<Optional<HeldEnvironment>> result = new CompletableFuture<>();
  private final String python;
  private final Thread thread;
  private volatile String id = "";
  private volatile List<String> requested = List.of();
  private volatile @Nullable Lock lock;
  private volatile @Nullable String failure;

  EnvironmentBuild(PythonChoice choice, DriverStore driverStore, SessionLocks kept) {
    python = Objects.requireNonNullElse(choice.version(), driverStore.version());
    thread = Threads.start("hearth-environment", () -> run(choice, driverStore, kept));
  }

  /** The lock, or empty if the choice turned out to need no environment. */
  Optional<Lock> await() throws IOException, InterruptedException {
    try {
      return result.get().map(HeldEnvironment::lock);
    } catch (CancellationException e) {
      throw new IOException("The build of the session's Python environment was stopped.", e);
    } catch (ExecutionException e) {
      throw new IOException("The session's Python environment cannot be built. " + failure);
    }
  }

  /** Runs the step once the environment is held or has failed, but not if the build is stopped. */
  void whenEnded(Runnable step) {
    var unused =
        result.whenComplete(
            (held, error) -> {
              if (!result.isCancelled()) {
                step.run();
              }
            });
  }

  boolean isDone() {
    return result.isDone();
  }

  boolean hasFailed() {
    return result.isCompletedExceptionally();
  }

  /** The environment's id, or until it is resolved the requirements' key. At first it is empty. */
  String id() {
    return id;
  }

  String python() {
    return python;
  }

  /** The lines that the session gave. */
  List<String> requested() {
    return requested;
  }

  Instant began() {
    return began;
  }

  @Nullable Lock lock() {
    return lock;
  }

  @Nullable String failure() {
    return failure;
  }

  @Override
  public void close() {
    if (result.cancel(false)) {
      thread.interrupt();
    } else if (!hasFailed()) {
      result.join().ifPresent(HeldEnvironment::close);
    }
  }

  private void run(PythonChoice choice, DriverStore driverStore, SessionLocks kept) {
    try {
      requested =
          Resolver.requirementsOf(choice, driverStore.settings()).stream()
              .map(Requirement::shown)
              .toList();
      Optional<Resolver.PackageSet> set =
          Resolver.setOf(choice, driverStore.version(), driverStore.settings());
      if (set.isEmpty()) {
        result.complete(Optional.empty());
        return;
      }
      String key = set.get().key();
      id = key;
      DriverStore.Opened opened = driverStore.open();

      Optional<Lock> earlier = kept.find(key);
      Lock resolved =
          earlier.isPresent() ? earlier.get() : opened.resolver().lock(set.get(), choice);
      lock = resolved;
      id = resolved.id();
      HeldEnvironment held =
          opened.store().hold(resolved, Resolver.uploadsOf(choice), choice.confined());
      boolean handedOver = false;
      try {
        kept.keep(key, resolved);
        opened.store().installed().find(id).ifPresent(one -> RequestedLines.keep(one, requested));
        handedOver = result.complete(Optional.of(held));
      } finally {
        if (!handedOver) {
          held.close();
        }
      }
    } catch (Throwable e) {
      failure = e instanceof IOException ? e.getMessage() : "" + Throwables.getRootCause(e);
      if (id.isEmpty()) {
        // Such as for a wheel that was not uploaded. Without an id the failure would not be listed.
        id = Lock.idOf(choice.digest());
      }
      result.completeExceptionally(e);
    }
  }
}
