package dev.hearth.python.env;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures and deletes folder trees that are read-only, hard-linked, or changing meanwhile. */
final class FolderTrees {
  private static final Logger LOG = LoggerFactory.getLogger(FolderTrees.class);

  private FolderTrees() {}

  static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  /** Counts a hard-linked file once. */
  static long size(List<Path> trees) throws IOException {
    Set<Object> seen = new HashSet<>();
    AtomicLong bytes = new AtomicLong();
    for (Path tree : trees) {
      Files.walkFileTree(
          tree,
          new Lenient() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              bytes.addAndGet(seen.add(attributes.fileKey()) ? attributes.size() : 0);
              return FileVisitResult.CONTINUE;
            }
          });
    }
    return bytes.get();
  }

  /** The size of the files that have no other hard link, which deleting the tree frees. */
  static long unsharedSize(Path tree) throws IOException {
    AtomicLong bytes = new AtomicLong();
    Files.walkFileTree(
        tree,
        new Lenient() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            try {
              Object links = Files.getAttribute(file, "unix:nlink", LinkOption.NOFOLLOW_LINKS);
              bytes.addAndGet(links.equals(1) ? attributes.size() : 0);
              return FileVisitResult.CONTINUE;
            } catch (IOException gone) {
              return visitFileFailed(file, gone);
            }
          }
        });
    return bytes.get();
  }

  /** Only logs a failure. The next start tries again. */
  static void delete(Path tree) {
    try {
      Files.walkFileTree(
          tree,
          new Lenient() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes unused) {
              folder.toFile().setWritable(true);
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes unused)
                throws IOException {
              Files.deleteIfExists(file);
              return FileVisitResult.CONTINUE;
            }
          });
      FileUtils.deleteDirectory(tree.toFile());
    } catch (IOException e) {
      LOG.warn("Could not delete {}: {}", tree, e.toString());
    }
  }

  private static class Lenient extends SimpleFileVisitor<Path> {
    @Override
    public FileVisitResult visitFileFailed(Path file, IOException gone) {
      return FileVisitResult.CONTINUE;
    }
  }
}
