package dev.hearth.durable.parts;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Hard links to one session's uploads as they arrived. The store copies them from here, and a clone
 * links to the same files.
 */
final class UploadLinks implements AutoCloseable {
  /**
   * @param rank the order of arrival. A later upload shadows an earlier one
   */
  record Link(Path file, long rank) {}

  private final Path folder =
      Path.of(System.getProperty("java.io.tmpdir"), "uploads-" + UUID.randomUUID());
  private final Map<String, Link> links = new HashMap<>();
  private long nextRank;
  private boolean closed;

  /** A copy, with the earliest first. */
  synchronized Map<String, Link> all() {
    Map<String, Link> all = new LinkedHashMap<>();
    links.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.comparingLong(Link::rank)))
        .forEach(entry -> all.put(entry.getKey(), entry.getValue()));
    return all;
  }

  /** Whether an upload of this name already has the same content. */
  synchronized boolean has(String name, Path file) throws IOException {
    Link link = links.get(name);
    return link != null && Files.mismatch(link.file(), file) < 0;
  }

  /** Returns the replaced link, if any. Its file stays until {@link #release} is called. */
  synchronized @Nullable Link add(String name, Path file) throws IOException {
    return links.put(name, new Link(Files.createLink(newFile(), file), nextRank++));
  }

  synchronized void add(String name, long rank, InputStream content) throws IOException {
    Path file = newFile();
    Files.copy(content, file);
    links.put(name, new Link(file, rank));
    nextRank = Math.max(nextRank, rank + 1);
  }

  void addAll(UploadLinks parent) throws IOException {
    synchronized (parent) {
      for (Map.Entry<String, Link> entry : parent.all().entrySet()) {
        add(entry.getKey(), entry.getValue().file());
      }
    }
  }

  /** Deletes a replaced link's file, unless a rollback has made that link current again. */
  synchronized void release(String name, @Nullable Link link) throws IOException {
    if (link != null && !link.equals(links.get(name))) {
      Files.deleteIfExists(link.file());
    }
  }

  synchronized void revert(String name, @Nullable Link earlier) throws IOException {
    Link refused = links.get(name);
    Catalogs.replace(links, name, earlier);
    release(name, refused);
  }

  @Override
  public synchronized void close() {
    closed = true;
    Utils.deleteRecursively(folder.toFile());
  }

  private Path newFile() throws IOException {
    if (closed) {
      throw new IOException("The session was closed during the upload");
    }
    return Files.createDirectories(folder).resolve(UUID.randomUUID().toString());
  }
}
