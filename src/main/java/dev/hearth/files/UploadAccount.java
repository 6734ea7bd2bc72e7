package dev.hearth.files;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The bytes that one session has uploaded or is uploading. They are counted by name, because a name
 * that is sent again takes no more room.
 */
final class UploadAccount {
  private final Map<String, Long> stored = new HashMap<>();
  private long used;
  private long replaced;

  /** The account of a clone, which gets a copy of what is stored. */
  synchronized UploadAccount copy() {
    UploadAccount copy = new UploadAccount();
    copy.stored.putAll(stored);
    copy.used = stored.values().stream().mapToLong(Long::longValue).sum();
    return copy;
  }

  /** Stops counting the uploads that this one replaces because they share its path on workers. */
  synchronized void dropOthersAt(ArtifactName upload) {
    for (String name : List.copyOf(stored.keySet())) {
      ArtifactName other = ArtifactName.parse(name);
      if (other.kind().isPresent()
          && other.place().equals(upload.place())
          && !other.equals(upload)) {
        used -= stored.getOrDefault(name, 0L);
        stored.remove(name);
      }
    }
  }

  /** Counts the replaced uploads that running queries still have. */
  synchronized void countReplaced(long bytes) {
    replaced = bytes;
  }

  Claim newClaim() {
    return new Claim();
  }

  /** A file being uploaded: its size so far, and by how much that exceeds the file it replaces. */
  private record Pending(long size, long extra) {
    static final Pending NONE = new Pending(0, 0);
  }

  /** The room that one upload holds until its files are stored or dropped. */
  final class Claim {
    private final Map<String, Pending> files = new HashMap<>();

    /** The largest size that this file can have. */
    long room(String name, long limit) {
      synchronized (UploadAccount.this) {
        long free = Math.max(0, limit - used + files.getOrDefault(name, Pending.NONE).extra());
        return Math.max(0, stored.getOrDefault(name, 0L) + free - replaced);
      }
    }

    /** Makes room for the file to have this size, unless that would pass the limit. */
    boolean grow(String name, long size, long limit) {
      synchronized (UploadAccount.this) {
        Pending before = files.getOrDefault(name, Pending.NONE);
        if (size <= before.size()) {
          return true;
        }
        if (size > room(name, limit)) {
          return false;
        }
        long extra = Math.max(0, size - stored.getOrDefault(name, 0L));
        used += extra - before.extra();
        files.put(name, new Pending(size, extra));
        return true;
      }
    }

    /** The file now belongs to the session, in place of any of its name. */
    void store(String name) {
      synchronized (UploadAccount.this) {
        Pending file = files.remove(name);
        if (file != null) {
          used += file.size() - file.extra() - stored.getOrDefault(name, 0L);
          stored.put(name, file.size());
        }
      }
    }

    /** Gives back the room of every file that was not stored. */
    void release() {
      synchronized (UploadAccount.this) {
        files.values().forEach(file -> used -= file.extra());
        files.clear();
      }
    }
  }
}
