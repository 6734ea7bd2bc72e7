package dev.hearth.python.env;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps with an environment the lines that first asked for it, so that an operator can tell it from
 * others once its sessions are gone. Nothing else depends on them, so no failure here is an error.
 */
public final class RequestedLines {
  private static final Logger LOG = LoggerFactory.getLogger(RequestedLines.class);
  private static final String FILE = "requested.txt";

  private RequestedLines() {}

  public static void keep(InstalledEnvironments.Built built, List<String> lines) {
    Path file = built.folder().resolve(FILE);
    try {
      if (!Files.exists(file)) {
        Files.write(file, lines);
      }
    } catch (IOException e) {
      LOG.debug("Could not write {}", file, e);
    }
  }

  /** Empty for an environment of an earlier release. */
  public static List<String> of(InstalledEnvironments.Built built) {
    try {
      return Files.readAllLines(built.folder().resolve(FILE));
    } catch (IOException none) {
      return List.of();
    }
  }
}
