package dev.hearth.environments;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.hearth.common.Wait;
import dev.hearth.python.env.Environments;
import dev.hearth.python.env.Lock;
import dev.hearth.python.env.PythonChoice;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A session's attempts: that of its present choice, and those for which its queries wait. */
final class Attempts implements AutoCloseable {
  private final Workshop workshop;
  private final KeptLocks kept;
  private final Map<PythonChoice, Attempt> byChoice = new HashMap<>();
  private final Multiset<PythonChoice> waiting = HashMultiset.create();
  private @Nullable PythonChoice present;
  private boolean closed;

  Attempts(Workshop workshop, KeptLocks kept) {
    this.workshop = workshop;
    this.kept = kept;
  }

  KeptLocks kept() {
    return kept;
  }

  synchronized List<Attempt> all() {
    return List.copyOf(byChoice.values());
  }

  /** Lets go of earlier choices. Another interpreter alone is not worth a build before its use. */
  synchronized void follow(PythonChoice choice) {
    if (!closed && !choice.equals(present)) {
      present = choice;
      List.copyOf(byChoice.keySet()).stream()
          .filter(old -> !old.equals(choice))
          .forEach(this::drop);
      if (!choice.packages().isBlank()) {
        byChoice.computeIfAbsent(choice, this::begin);
      }
    }
  }

  /** The cause of a failure may have passed, so each query tries again. */
  synchronized Attempt of(PythonChoice choice, boolean retry) throws IOException {
    if (closed) {
      throw new IOException("The session has been closed.");
    }
    Attempt attempt = byChoice.get(choice);
    if (attempt == null || (retry && attempt.hasFailed())) {
      attempt = begin(choice);
      byChoice.put(choice, attempt);
    }
    return attempt;
  }

  /** An interrupt stops the build too, unless somebody else wants it. */
  Optional<Lock> await(PythonChoice choice) throws IOException, InterruptedException {
    Attempt attempt;
    synchronized (this) {
      attempt = of(choice, true);
      waiting.add(choice);
    }
    try (Wait unused = attempt.isDone() ? null : Environments.beginWait()) {
      return attempt.await();
    } finally {
      synchronized (this) {
        waiting.remove(choice);
        if (!attempt.isDone()) {
          drop(choice);
        }
      }
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    byChoice.values().forEach(Attempt::close);
    byChoice.clear();
  }

  private Attempt begin(PythonChoice choice) {
    return new Attempt(choice, workshop, kept);
  }

  private void drop(PythonChoice choice) {
    if (!waiting.contains(choice)) {
      Optional.ofNullable(byChoice.remove(choice)).ifPresent(Attempt::close);
    }
  }
}
