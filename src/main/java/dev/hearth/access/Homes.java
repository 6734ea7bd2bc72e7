package dev.hearth.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import dev.hearth.common.SessionId;
import dev.hearth.common.StartFailure;
import dev.hearth.engine.ServerConfig;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Gives each user a folder that lasts. */
@Singleton
public final class Homes {
  /** The read-only conf with a session's home. */
  public static final String CONF = "spark.hearth.home";

  /** Lower case only, because some file systems ignore case. */
  private static final Pattern PLAIN = Pattern.compile("(?!.*--)[a-z0-9][a-z0-9._@-]{0,63}");

  private final Supplier<Path> root;

  Homes(HomesConfig config, ServerConfig server) {
    Path folder = config.homes().orElse(server.dataDir().resolve("homes"));
    // Not yet, since beans are made before the data folder has been checked.
    root = Suppliers.memoize(() -> create(folder));
  }

  /** The real path of the folder that holds all homes. */
  public Path root() {
    return root.get();
  }

  /** The folder may not exist yet. The server's own user has one that goes with the process. */
  public Path of(String user) {
    return user.equals(SessionId.INTERNAL_USER)
        ? create(Path.of(System.getProperty("java.io.tmpdir"))).resolve("rehearsal")
        : root().resolve(nameOf(user));
  }

  /** Homes are found by this name after an upgrade, so it must never change. */
  static String nameOf(String user) {
    if (PLAIN.matcher(user).matches()) {
      return user;
    }
    String words = user.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    return "%.32s--%.32s"
        .formatted(words.isEmpty() ? "user" : words, Hashing.sha256().hashString(user, UTF_8));
  }

  private static Path create(Path folder) {
    try {
      return (Files.isDirectory(folder) ? folder : Files.createDirectories(folder)).toRealPath();
    } catch (IOException e) {
      throw new StartFailure(
          "The folder of homes %s cannot be made (%s). Point hearth.files.homes at one that can."
              .formatted(folder, e.getClass().getSimpleName()),
          e);
    }
  }
}
