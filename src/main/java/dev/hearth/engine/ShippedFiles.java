package dev.hearth.engine;

import dev.hearth.common.StartFailure;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds files that ship with the server, such as the executor jar and Delta's jars. */
public final class ShippedFiles {
  private ShippedFiles() {}

  /** Stops the start if the file is missing. {@code need} completes "X is missing, and ...". */
  public static Path find(String name, String need) {
    Path server;
    try {
      server =
          Path.of(ShippedFiles.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException("The server's own jar has no path", e);
    }
    Path path = server.resolve("../..").resolve(name).normalize();
    if (!Files.exists(path)) {
      throw new StartFailure(
          "%s is missing, and %s. Run ./mvnw package, or unpack the release again."
              .formatted(path, need));
    }
    return path;
  }
}
