package dev.hearth.common;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Detects changed files with one stat each. It follows symbolic links, so it notices when
 * Kubernetes swaps a mounted Secret, which a WatchService on the file's name would miss.
 */
public final class FileWatch {
  /** File times are coarse, so a file this young may change again without a new time or size. */
  private static final Duration CLOCK_GRAIN = Duration.ofSeconds(2);

  private record Stamp(@Nullable Object identity, FileTime modified, long size, boolean readable) {}

  private final List<Path> paths;
  private List<Stamp> settled = List.of();

  public FileWatch(Path... paths) {
    this.paths = List.of(paths);
  }

  /** False only if the files are certainly unchanged since the previous call. */
  public synchronized boolean mayHaveChanged() {
    List<Stamp> stamps = paths.stream().map(FileWatch::stamp).toList();
    if (stamps.equals(settled)) {
      return false;
    }
    settled = stamps.stream().anyMatch(FileWatch::isFresh) ? List.of() : stamps;
    return true;
  }

  private static boolean isFresh(Stamp stamp) {
    Duration age = Duration.between(stamp.modified().toInstant(), Instant.now());
    return age.abs().compareTo(CLOCK_GRAIN) < 0;
  }

  private static Stamp stamp(Path path) {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      return new Stamp(
          file.fileKey(), file.lastModifiedTime(), file.size(), Files.isReadable(path));
    } catch (IOException e) {
      return new Stamp(null, FileTime.fromMillis(0), -1, false);
    }
  }
}
