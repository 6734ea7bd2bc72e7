package dev.hearth.python;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Copies Hearth's Python packages out of the jar, or the class folder, that holds them. */
public final class PythonSources {
  private static final String ROOT = "python";
  private static final String LANDMARK = ROOT + "/hearth_worker/launcher.py";

  private PythonSources() {}

  public static void copyTo(Path target) throws IOException {
    URL landmark = PythonSources.class.getClassLoader().getResource(LANDMARK);
    if (landmark == null) {
      throw new IOException("Hearth's jar lacks " + LANDMARK);
    }
    String location = landmark.toString();
    if (!location.startsWith("jar:")) {
      copyTree(Path.of(URI.create(location).resolve("..")), target);
      return;
    }
    URI jar = URI.create(location.substring("jar:".length(), location.lastIndexOf("!/")));
    try (FileSystem inside = FileSystems.newFileSystem(Path.of(jar))) {
      copyTree(inside.getPath(ROOT), target);
    }
  }

  private static void copyTree(Path source, Path target) throws IOException {
    try (Stream<Path> tree = Files.walk(source)) {
      for (Path file : tree.filter(path -> path.toString().endsWith(".py")).toList()) {
        Path copy = target.resolve(source.relativize(file).toString());
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }
}
