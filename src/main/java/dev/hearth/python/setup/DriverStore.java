package dev.hearth.python.setup;

import dev.hearth.common.StartFailure;
import dev.hearth.engine.ServerConfig;
import dev.hearth.python.env.EnvironmentStore;
import dev.hearth.python.env.PackageSettings;
import dev.hearth.python.env.Resolver;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The driver's store and resolver, which are opened at their first use. */
@Singleton
public final class DriverStore {
  private static final long LEAST_CAP = 1L << 20;

  record Opened(EnvironmentStore store, Resolver resolver) {}

  private final String python;
  private final Provider<WorkerPython> own;
  private final Provider<Reservations> reservations;
  private final Path folder;
  private final PackageSettings settings;
  private @Nullable Opened opened;

  DriverStore(
      ServerConfig server,
      PackagesConfig config,
      Provider<WorkerPython> own,
      Provider<Reservations> reservations) {
    python = server.python();
    // A Provider, because Quarkus creates the gRPC services, and so this bean, before the data
    // folder exists. WorkerPython needs that folder.
    this.own = own;
    this.reservations = reservations;
    folder = server.dataDir().resolve("python");
    settings =
        new PackageSettings(
            config.enabled(),
            config.indexes().orElse(List.of()).stream().map(String::strip).toList(),
            config.allowSourceBuilds(),
            config.allowUrls(),
            config.fetchInterpreters() ? config.interpreterChannel() : null,
            config.buildTimeout(),
            config.maxDisk().asLongValue(),
            config.executorDir().orElse(null));
    if (!settings.indexes().stream().allMatch(url -> url.matches("(https?|file)://\\S+"))) {
      // The message does not quote the value, which may hold a password.
      throw new StartFailure(
          "hearth.packages.indexes takes http, https and file URLs, with commas between them.");
    }
    if (settings.maxDiskBytes() < LEAST_CAP) {
      throw new StartFailure(
          "hearth.packages.max-disk is %d bytes. Give it a unit, as in 20G."
              .formatted(settings.maxDiskBytes()));
    }
  }

  public PackageSettings settings() {
    return settings;
  }

  /** The minor version of the server's own Python. */
  String version() {
    return own.get().minorVersion();
  }

  synchronized Opened open() throws IOException, InterruptedException {
    if (opened == null) {
      EnvironmentStore store = new EnvironmentStore(python, folder, settings, reservations.get());
      opened = new Opened(store, new Resolver(store));
    }
    return opened;
  }

  /** Empty if nothing was ever built here. */
  Optional<EnvironmentStore> existing() throws IOException, InterruptedException {
    return Files.exists(folder) ? Optional.of(open().store()) : Optional.empty();
  }
}
