package dev.hearth.engine;

import dev.hearth.common.StartFailure;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds what the build puts beside the folder that holds the server's own jar. */
public final class ShippedFiles {
  private ShippedFiles() {}

  /** Stops the start if it is missing, and says who needs it. */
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
