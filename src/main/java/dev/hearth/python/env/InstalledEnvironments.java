package dev.hearth.python.env;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.JsonBinding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The finished environments in one folder, with a count of their users. A subfolder counts as
 * finished only while it has its label, environment.json, which is written last and deleted first.
 */
public final class InstalledEnvironments {
  static final String INTERPRETER = "venv/bin/python";

  private static final String LABEL = "environment.json";
  private static final int VERSION = 1;

  /** An environment on disk. Its size counts the files that it shares with others. */
  public record Built(String id, Lock lock, Path folder, long sizeBytes, Instant lastUsed) {}

  /** {@code base} is a hash of the server's own packages, which the environment builds on. */
  record Label(int version, String base, Lock lock, long sizeBytes) {}

  /** Names the environments that must stay although nothing in this JVM has held them yet. */
  public interface Reserved {
    Set<String> ids() throws IOException;
  }

  private final String base;
  private final Reserved reserved;
  private final Map<String, Built> built = new HashMap<>();
  private final Multiset<String> holds = HashMultiset.create();

  /** Deletes unfinished environments, and those built before the server's own packages changed. */
  InstalledEnvironments(Path folder, String base, Reserved reserved) throws IOException {
    this.base = base;
    this.reserved = reserved;
    for (Path one : FolderTrees.children(folder)) {
      Optional<Built> found = read(one);
      if (found.isEmpty() || built.putIfAbsent(found.get().id(), found.get()) != null) {
        FolderTrees.delete(one);
      }
    }
  }

  /** The least recently used first. */
  public synchronized List<Built> all() {
    return built.values().stream().sorted(Comparator.comparing(Built::lastUsed)).toList();
  }

  public synchronized Optional<Built> find(String id) {
    return Optional.ofNullable(built.get(id)).filter(one -> isRunnable(one.folder()));
  }

  /** The ids that are held or reserved. A reservation ends only after its session's hold began. */
  public Set<String> inUse() throws IOException {
    Set<String> ids = new HashSet<>(reserved.ids());
    synchronized (this) {
      ids.addAll(holds);
    }
    return ids;
  }

  /** Removes the environment unless it is in use, and says whether it is gone. */
  public boolean remove(String id) throws IOException {
    if (reserved.ids().contains(id)) {
      return false;
    }
    Built gone;
    synchronized (this) {
      gone = built.get(id);
      if (holds.contains(id) || gone == null) {
        return !holds.contains(id);
      }
      Files.deleteIfExists(gone.folder().resolve(LABEL));
      built.remove(id);
    }
    FolderTrees.delete(gone.folder());
    return true;
  }

  /** May be called before the environment is built, so that it cannot be evicted right after. */
  synchronized void hold(String id) {
    holds.add(id);
    touch(id);
  }

  synchronized void release(String id) {
    holds.remove(id);
    touch(id);
  }

  /** Returns the earlier environment instead, if an interrupted build has finished after all. */
  synchronized Built add(Lock lock, Path folder, long sizeBytes) throws IOException {
    Optional<Built> earlier = find(lock.id());
    if (earlier.isPresent()) {
      return earlier.get();
    }
    Path draft = folder.resolve(LABEL + ".new");
    Files.writeString(draft, JsonBinding.tree(new Label(VERSION, base, lock, sizeBytes)) + "\n");
    Files.move(draft, folder.resolve(LABEL), ATOMIC_MOVE);
    Built added = new Built(lock.id(), lock, folder, sizeBytes, Instant.now());
    built.put(added.id(), added);
    return added;
  }

  private void touch(String id) {
    Built old = built.get(id);
    if (old != null) {
      Instant now = Instant.now();
      built.put(id, new Built(id, old.lock(), old.folder(), old.sizeBytes(), now));
      old.folder().resolve(LABEL).toFile().setLastModified(now.toEpochMilli());
    }
  }

  private Optional<Built> read(Path folder) {
    Path file = folder.resolve(LABEL);
    try {
      Label label = JsonBinding.read(Files.readAllBytes(file), Label.class);
      Instant used = Files.getLastModifiedTime(file).toInstant();
      return label.version() == VERSION && label.base().equals(base) && isRunnable(folder)
          ? Optional.of(new Built(label.lock().id(), label.lock(), folder, label.sizeBytes(), used))
          : Optional.empty();
    } catch (IOException | InvalidFieldException unfinished) {
      return Optional.empty();
    }
  }

  /** The interpreter is a link, which breaks when the machine's Python is removed. */
  private static boolean isRunnable(Path folder) {
    return Files.exists(folder.resolve(INTERPRETER));
  }
}
