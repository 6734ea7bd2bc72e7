package dev.hearth.durable;

import static java.util.Objects.requireNonNull;

import dev.hearth.common.Threads;
import dev.hearth.durable.store.SessionStore;
import dev.hearth.durable.store.StoreFolder;
import dev.hearth.engine.EngineStopping;
import dev.hearth.engine.ServerConfig;
import dev.hearth.spark.hooks.SparkErrors;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the store while Spark starts, and closes it once the sessions have stopped. */
@Singleton
final class Storage {
  private static final Logger LOG = LoggerFactory.getLogger(Storage.class);

  private final DurableConfig config;
  private final Path path;
  private final CompletableFuture<SessionStore> store = new CompletableFuture<>();
  private volatile @Nullable StoreFolder folder;

  Storage(DurableConfig config, ServerConfig server) {
    this.config = config;
    this.path = server.dataDir().resolve("sessions");
  }

  boolean isOn() {
    return config.durable();
  }

  /** Waits until the store is open, or throws the reason why it could not be opened. */
  SessionStore store() {
    try {
      return store.join();
    } catch (CompletionException e) {
      throw SparkErrors.rethrow(requireNonNull(e.getCause()));
    }
  }

  void open(@Observes @Priority(8500) StartupEvent event) throws IOException {
    if (isOn()) {
      StoreFolder held = new StoreFolder(path);
      folder = held;
      var unused =
          store.completeAsync(
              () -> held.open(config.keyFile()), work -> Threads.start("hearth-store", work));
    } else if (Files.exists(path)) {
      // Durability is off, so clients will be told that their sessions are lost. Delete the
      // records, or a later run would bring them back.
      try (StoreFolder old = new StoreFolder(path)) {
        old.empty();
      }
    }
  }

  void close(@Observes @Priority(200) EngineStopping event) {
    try (StoreFolder held = folder) {
      if (held != null && !store.isCompletedExceptionally()) {
        store().close();
      }
    } catch (IOException e) {
      LOG.warn("The session store did not close. The next start recovers it: {}", e.toString());
    }
  }
}
