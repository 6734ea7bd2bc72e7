package dev.hearth.files;

import dev.hearth.files.executor.Folders;
import dev.hearth.files.executor.LiveSessions;
import dev.hearth.session.Session;
import dev.hearth.session.SessionOpened;
import dev.hearth.session.snapshot.CurrentUploads;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.session.snapshot.UploadList;
import dev.hearth.session.snapshot.UploadsSuperseded;
import dev.hearth.spark.hooks.Call;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.artifact.ArtifactManager;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The uploads of every open session. A session has its entry before its first file arrives, so
 * files with no entry are safe to delete.
 */
@Singleton
public final class Uploads implements LiveSessions, CurrentUploads {
  /**
   * @param session null while a clone is being made
   */
  private record Entry(@Nullable Session session, UploadAccount account, UploadVersions versions) {}

  private final Map<String, Entry> entries = new ConcurrentHashMap<>();

  /** The clones whose files are being copied. */
  private final Set<String> arriving = ConcurrentHashMap.newKeySet();

  /** During a client's CloneSession call, the copy that it has made and no session owns yet. */
  private final ThreadLocal<@Nullable List<ArtifactManager>> unowned = new ThreadLocal<>();

  private final SnapshotRegistry snapshots;
  private final Event<ArtifactStored> stored;
  private final Event<UploadsSuperseded> superseded;

  Uploads(
      SnapshotRegistry snapshots,
      Event<ArtifactStored> stored,
      Event<UploadsSuperseded> superseded) {
    this.snapshots = snapshots;
    this.stored = stored;
    this.superseded = superseded;
  }

  void open(@Observes SessionOpened event) {
    Session session = event.session();
    SessionHolder holder = session.holder();
    String uuid = holder.serverSessionId();
    Entry known = entryOf(holder);
    entries.put(uuid, new Entry(session, known.account(), known.versions()));
    session.own(
        "its uploads",
        () -> {
          entries.remove(uuid);
          holder.artifactManager().close();
        });
    List<ArtifactManager> copies = unowned.get();
    if (copies != null) {
      copies.clear();
    }
  }

  @Override
  public UploadList of(String owner) {
    Entry entry = entries.get(owner);
    return entry == null ? UploadList.NONE : entry.versions().current();
  }

  @Override
  public List<String> endedAmong(Collection<String> sessions) {
    return sessions.stream()
        .filter(uuid -> !arriving.contains(uuid) && !entries.containsKey(uuid))
        .toList();
  }

  /** Gives an open session a copy of an artifact that it had before. No quota refuses it. */
  public void restore(SessionHolder holder, String name, Path file) throws IOException {
    ArtifactName artifact = ArtifactName.parse(name);
    UploadAccount.Claim claim = accountOf(holder).newClaim();
    long size =
        Files.size(file) + Archives.unpackedBytes(artifact.path(), file, Long.MAX_VALUE / 2);
    withCopyOf(file, copy -> keep(holder, artifact, copy, null));
    claim.grow(name, size, Long.MAX_VALUE / 2);
    claim.store(name);
  }

  /** Moves a file among the session's artifacts. Its folder must be a temporary one. */
  void store(SessionHolder holder, ArtifactName name, Path file, @Nullable String source)
      throws IOException {
    Path link = file.resolveSibling(UUID.randomUUID().toString());
    keep(holder, name, Files.createLink(link, file), source);
    stored.fire(new ArtifactStored(holder, name.toString(), file));
  }

  /** Like {@link #store}, but leaves the file where it is. */
  void storeCopy(SessionHolder holder, ArtifactName name, Path file, @Nullable String source)
      throws IOException {
    withCopyOf(file, copy -> store(holder, name, copy, source));
  }

  UploadAccount accountOf(SessionHolder holder) {
    return entryOf(holder).account();
  }

  UploadVersions versionsOf(SessionHolder holder) {
    return entryOf(holder).versions();
  }

  /** The open session whose artifacts these are. */
  Optional<SessionHolder> holderOf(String owner) {
    return Optional.ofNullable(entries.get(owner)).map(Entry::session).map(Session::holder);
  }

  boolean isLive(SessionHolder holder) {
    return entries.containsKey(holder.serverSessionId());
  }

  /** Removes what has been replaced and is no longer in use, here and on executors. */
  void sweep() {
    entries.values().forEach(this::sweep);
  }

  /** The room that replaced uploads still take, because running queries have them. */
  long replacedBytes(SessionHolder holder) {
    Entry entry = entryOf(holder);
    sweep(entry);
    return entry.versions().replacedBytes();
  }

  /** Deletes a clone's copy of the uploads if the clone is refused. Spark copies them first. */
  @Nullable Object cloneSession(Call call) {
    List<ArtifactManager> copies = new ArrayList<>();
    unowned.set(copies);
    try {
      return call.proceed();
    } finally {
      unowned.remove();
      for (ArtifactManager copy : copies) {
        entries.remove(copy.state().uuid());
        copy.close();
      }
    }
  }

  /**
   * Spark also clones a session for itself, at each cache() and each stream, and never closes those
   * clones. They share the session's uploads, so that they cost nothing and end with it.
   */
  ArtifactManager cloneArtifacts(Call call) {
    ArtifactManager original = call.self();
    List<ArtifactManager> copies = unowned.get();
    if (copies == null) {
      return original;
    }
    String uuid = call.<SparkSession>argument(0).sessionUUID();
    Entry from = entryOf(original.state().uuid());
    arriving.add(uuid);
    try {
      UploadVersions versions = from.versions().copy(uuid, () -> copies.add(call.proceed()));
      entries.put(uuid, new Entry(null, from.account().copy(), versions));
      return copies.get(copies.size() - 1);
    } finally {
      arriving.remove(uuid);
    }
  }

  private void keep(SessionHolder holder, ArtifactName name, Path file, @Nullable String source)
      throws IOException {
    if (name.kind().isEmpty()) {
      holder.artifactManager().addArtifact(name.path(), file, Option.empty(), true);
      return;
    }
    versionsOf(holder).add(name, file, source);
    accountOf(holder).dropOthersAt(name);
  }

  private void sweep(Entry entry) {
    Session session = entry.session();
    if (session == null) {
      return;
    }
    Set<String> folders =
        entry
            .versions()
            .sweep(
                () ->
                    snapshots.inUseBy(session.id()).stream()
                        .map(snapshot -> snapshot.spec().uploads())
                        .toList());
    if (!folders.isEmpty()) {
      superseded.fire(
          new UploadsSuperseded(session.id(), session.holder().serverSessionId(), folders));
    }
  }

  private Entry entryOf(SessionHolder holder) {
    return entryOf(holder.serverSessionId());
  }

  /** For a session that has just ended, this returns a throwaway entry. */
  private Entry entryOf(String uuid) {
    Entry entry = entries.get(uuid);
    return entry != null ? entry : new Entry(null, new UploadAccount(), new UploadVersions(uuid));
  }

  private interface FileUse {
    void accept(Path file) throws IOException;
  }

  private static void withCopyOf(Path file, FileUse use) throws IOException {
    Path folder = Files.createTempDirectory(Path.of(System.getProperty("java.io.tmpdir")), "copy");
    try {
      use.accept(Files.copy(file, folder.resolve("content")));
    } finally {
      Folders.delete(folder.toFile());
    }
  }
}
