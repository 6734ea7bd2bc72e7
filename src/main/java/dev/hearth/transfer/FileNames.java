package dev.hearth.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.InvalidFieldException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Refuses the paths that the file system would refuse, in words that say why. */
final class FileNames {
  private static final int MAX_NAME_BYTES = 255;
  private static final int MAX_PATH_BYTES = 3072;

  private FileNames() {}

  static Path parse(String path) {
    if (path.indexOf('\0') >= 0) {
      throw invalid("holds a NUL character");
    }
    if (path.getBytes(UTF_8).length > MAX_PATH_BYTES) {
      throw invalid("is over " + MAX_PATH_BYTES + " bytes");
    }
    for (String name : path.split("/", -1)) {
      if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
        throw invalid("has a name of over " + MAX_NAME_BYTES + " bytes");
      }
    }
    try {
      return Path.of(path);
    } catch (InvalidPathException e) {
      throw invalid("cannot be spelled in the server's locale. Start it with LC_ALL=C.UTF-8");
    }
  }

  static InvalidFieldException invalid(String complaint) {
    return new InvalidFieldException("path", complaint);
  }
}
