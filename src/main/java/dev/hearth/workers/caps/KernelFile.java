package dev.hearth.workers.caps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file under /proc or /sys. A missing file, such as that of a process that has ended, reads as
 * empty.
 */
record KernelFile(String text) {
  private static final int KIB = 1024;

  static KernelFile read(Path file) {
    try {
      return new KernelFile(new String(Files.readAllBytes(file), UTF_8));
    } catch (IOException e) {
      return new KernelFile("");
    }
  }

  /** The number in a file that holds only one. */
  OptionalLong number() {
    return find("\\A");
  }

  /** The number on the line that begins with this name. A size is in bytes. */
  OptionalLong number(String name) {
    return find("(?m)^" + name + ":?\\s+");
  }

  private OptionalLong find(String prefix) {
    Matcher found = Pattern.compile(prefix + "(\\d{1,18})\\b( kB)?").matcher(text);
    return found.find()
        ? OptionalLong.of(Long.parseLong(found.group(1)) * (found.group(2) == null ? 1 : KIB))
        : OptionalLong.empty();
  }
}
