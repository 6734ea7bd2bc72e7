package dev.hearth.engine;

import dev.hearth.common.StartFailure;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds what would break the start before Spark spends seconds on it. */
@Singleton
final class StartChecks {
  private final ServerConfig config;
  private final SettingNames settingNames;

  StartChecks(ServerConfig config, SettingNames settingNames) {
    this.config = config;
    this.settingNames = settingNames;
  }

  void check(@Observes @Priority(100) StartupEvent event) {
    settingNames.refuseUnknown();
    if (config.connectPort() == config.adminPort()) {
      throw new StartFailure(
          "HEARTH_CONNECT_PORT and HEARTH_ADMIN_PORT are both %s. Give each a port of its own."
              .formatted(config.adminPort()));
    }
    // ConnectListener reports a busy Connect port itself.
    requireFree(config.adminPort(), "HEARTH_ADMIN_PORT");
    requireWritable(config.dataDir());
  }

  private void requireFree(int port, String variable) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getByName(config.host()), port));
    } catch (UnknownHostException e) {
      throw new StartFailure(
          "HEARTH_HOST is %s, which does not resolve. Give an address of this machine."
              .formatted(config.host()),
          e);
    } catch (IOException e) {
      throw new StartFailure(
          "Port %s on %s cannot be bound (%s). Stop what holds it, or change %s or HEARTH_HOST."
              .formatted(port, config.host(), e.getMessage(), variable),
          e);
    }
  }

  private static void requireWritable(Path folder) {
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Files.delete(Files.createTempFile(folder, ".probe", null));
    } catch (IOException e) {
      throw new StartFailure(
          "The data folder %s cannot be written (%s). Point HEARTH_DATA_DIR at one that can."
              .formatted(folder, e.getClass().getSimpleName()),
          e);
    }
  }
}
