package dev.hearth.spark.hooks;

import dev.hearth.common.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.slf4j.LoggerFactory;

/**
 * Loads the classes that an earlier start needed, on another core. It serves a Java that has no
 * ahead-of-time cache, for which bin/hearth names the list's file.
 */
public final class LoadAhead {
  private static final String LIST = System.getProperty("class.list", "");
  private static final ClassLoader LOADER = LoadAhead.class.getClassLoader();

  private LoadAhead() {}

  public static void begin() {
    if (Files.isRegularFile(Path.of(LIST))) {
      Threads.start("hearth-load-ahead", LoadAhead::load);
    }
  }

  /** Writes the list once the server is ready, unless there is one. */
  public static void remember() {
    Path list = Path.of(LIST);
    if (LIST.isEmpty() || Files.exists(list)) {
      return;
    }
    List<String> names =
        Stream.<Class<?>>of(ByteBuddyAgent.install().getAllLoadedClasses())
            .filter(type -> type.getClassLoader() == LOADER && !type.isHidden() && !type.isArray())
            .map(Class::getName)
            .toList();
    try {
      Path partial = Files.createTempFile(Files.createDirectories(list.getParent()), null, null);
      Files.move(Files.write(partial, names), list, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      LoggerFactory.getLogger(LoadAhead.class).debug("{} cannot be written", list, e);
    }
  }

  private static void load() {
    try {
      Files.readAllLines(Path.of(LIST)).forEach(LoadAhead::link);
    } catch (IOException e) {
      LoggerFactory.getLogger(LoadAhead.class).debug("{} cannot be read", LIST, e);
    }
  }

  /** It initializes nothing, because two threads that initialize Scala's objects can deadlock. */
  private static void link(String name) {
    try {
      var unused = Class.forName(name, false, LOADER).getConstructors();
    } catch (ClassNotFoundException | LinkageError e) {
      // The class was generated, or needs an optional library.
    }
  }
}
