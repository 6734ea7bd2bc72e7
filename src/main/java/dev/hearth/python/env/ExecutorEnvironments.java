package dev.hearth.python.env;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hearth.common.SessionId;
import dev.hearth.common.Wait;
import dev.hearth.python.env.EnvironmentMessage.LockWanted;
import dev.hearth.python.env.EnvironmentMessage.Resolution;
import dev.hearth.python.env.EnvironmentMessage.Terms;
import dev.hearth.python.env.EnvironmentMessage.TermsWanted;
import dev.hearth.python.env.EnvironmentMessage.Unavailable;
import dev.hearth.python.env.EnvironmentMessage.WheelWanted;
import dev.hearth.session.snapshot.PythonChoice;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** An executor's environments. At first use it asks the driver for a lock, and installs that. */
public final class ExecutorEnvironments implements PythonEnvironments {
  private static final Duration POLL_PAUSE = Duration.ofMillis(250);

  private record Use(String environment, @Nullable Integer stage) {}

  private final String python;
  private final Function<Serializable, @Nullable Object> driver;
  private final Cache<LockWanted, Resolution> resolved =
      CacheBuilder.newBuilder().maximumSize(64).expireAfterAccess(Duration.ofMinutes(5)).build();

  /**
   * Failed builds by stage. Without this, each retry of a task would hold its slot for a new build.
   */
  private final Cache<Use, IOException> failed = CacheBuilder.newBuilder().maximumSize(64).build();

  private volatile @Nullable Terms terms;
  private @Nullable EnvironmentStore store;
  private @Nullable FileChannel claim;
  private @Nullable Path claimed;

  public ExecutorEnvironments(String python, Function<Serializable, @Nullable Object> driver) {
    this.python = python;
    this.driver = driver;
  }

  @Override
  public Optional<HeldEnvironment> hold(SessionId session, PythonChoice choice)
      throws IOException, InterruptedException {
    if (choice.equals(PythonChoice.SERVERS) || choice.isMetBy(terms().version())) {
      return Optional.empty();
    }
    Lock lock = resolution(new LockWanted(session, choice, true)).lock();
    if (lock == null) {
      return Optional.empty();
    }
    TaskContext task = TaskContext.get();
    Use use = new Use(lock.id(), task == null ? null : task.stageId());
    IOException earlier = failed.getIfPresent(use);
    if (earlier != null) {
      throw earlier;
    }
    try {
      return Optional.of(
          store().hold(lock, (name, target) -> fetch(lock, name, target), choice.confined()));
    } catch (IOException e) {
      IOException failure =
          new IOException(
              "An executor could not build the session's Python environment. " + e.getMessage(), e);
      if (task != null) {
        failed.put(use, failure);
      }
      throw failure;
    }
  }

  private Resolution resolution(LockWanted wanted) throws IOException, InterruptedException {
    Resolution answer = resolved.getIfPresent(wanted);
    if (answer == null) {
      answer = ask(wanted, Resolution.class);
      while (!answer.done()) {
        try (Wait unused = PythonEnvironments.beginWait()) {
          Thread.sleep(POLL_PAUSE.toMillis());
        }
        answer = ask(new LockWanted(wanted.session(), wanted.choice(), false), Resolution.class);
      }
      resolved.put(wanted, answer);
    }
    return answer;
  }

  private void fetch(Lock lock, String name, Path target) throws IOException {
    String id = lock.id();
    try (OutputStream file = Files.newOutputStream(target)) {
      long offset = 0;
      byte[] part;
      do {
        part = ask(new WheelWanted(id, name, offset), byte[].class);
        file.write(part);
        offset += part.length;
      } while (part.length > 0);
    }
  }

  private Terms terms() throws IOException {
    Terms known = terms;
    if (known == null) {
      known = ask(new TermsWanted(), Terms.class);
      terms = known;
    }
    return known;
  }

  private synchronized EnvironmentStore store() throws IOException, InterruptedException {
    if (store == null) {
      PackageSettings settings = terms().settings();
      String folder = settings.executorFolder();
      if (claimed == null) {
        claimed = claimIn(folder == null ? defaultFolder() : Path.of(folder));
      }
      store = new EnvironmentStore(python, claimed, settings, Set::of);
    }
    return store;
  }

  /** Executors on one machine each take the first free folder, and keep it until they exit. */
  private Path claimIn(Path parent) throws IOException {
    try {
      Files.createDirectories(parent);
      for (int number = 0; ; number++) {
        claim = FileChannel.open(parent.resolve(number + ".lock"), CREATE, WRITE);
        if (claim.tryLock() != null) {
          return parent.resolve(String.valueOf(number));
        }
        claim.close();
      }
    } catch (IOException e) {
      throw new IOException("Point hearth.packages.executor-dir at a writable folder: " + e, e);
    }
  }

  private static Path defaultFolder() {
    Path home = Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
    return Files.isWritable(home)
        ? home.resolve(".cache/hearth/python")
        : Path.of(System.getProperty("java.io.tmpdir"), "hearth-python");
  }

  private <T> T ask(EnvironmentMessage question, Class<T> type) throws IOException {
    Object answer = Objects.requireNonNull(driver.apply(question));
    if (answer instanceof Unavailable unavailable) {
      throw new IOException(unavailable.reason());
    }
    return type.cast(answer);
  }
}
