package dev.hearth.durable.parts;

import dev.hearth.access.ConfinedUser;
import dev.hearth.common.Threads;
import dev.hearth.durable.DurableConfig;
import dev.hearth.durable.Journals;
import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.StoredEntry;
import dev.hearth.files.ArtifactStored;
import dev.hearth.files.Uploads;
import dev.hearth.session.Session;
import dev.hearth.session.SessionOpened;
import dev.hearth.session.Sessions;
import dev.hearth.spark.hooks.inventory.StateHooks;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.CacheId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * A session's artifacts: uploaded and added files, and the large local DataFrames that clients
 * upload.
 */
@Singleton
final class UploadsPart implements Part<UploadLinks.Link> {
  private static final Logger LOG = LoggerFactory.getLogger(UploadsPart.class);
  private static final int VERSION = 1;
  private static final String FRAME = "cache/";
  private static final Pattern KEEPS_ITS_PLACE = Pattern.compile("classes/|jars/|cache/");

  private final Map<SessionState, UploadLinks> bySession = new ConcurrentHashMap<>();
  private final Uploads uploads;
  private final Sessions sessions;
  private final Journals journals;
  private final DurableConfig config;

  UploadsPart(Uploads uploads, Sessions sessions, Journals journals, DurableConfig config) {
    this.uploads = uploads;
    this.sessions = sessions;
    this.journals = journals;
    this.config = config;
  }

  void inherit(@Observes SessionOpened event) throws IOException {
    Option<SessionState> parent = StateHooks.PARENT.of(event.session().holder().session());
    UploadLinks inherited = parent.isDefined() ? bySession.get(parent.get()) : null;
    if (inherited != null) {
      linksOf(event.session()).addAll(inherited);
    }
  }

  /**
   * Links to an artifact that has just arrived. A new one is saved when its call ends. One that
   * replaces another is saved now, while a rollback can still use the old file.
   */
  void keep(@Observes ArtifactStored event) throws IOException {
    Session session = sessions.of(event.holder());
    if (!config.durable() || session.id().isInternal()) {
      return;
    }
    UploadLinks links = linksOf(session);
    // Ignore an identical resend: Scala's shell sends all its classes with each query, and a jar
    // must keep its position on the class path.
    if (KEEPS_ITS_PLACE.matcher(event.name()).lookingAt()
        && links.has(event.name(), event.file())) {
      return;
    }
    UploadLinks.Link replaced = links.add(event.name(), event.file());
    if (replaced == null) {
      return;
    }
    if (Catalogs.isLockedByThisThread(session.holder().session())) {
      // Spark loads a function's files under the catalog's lock, where a save could deadlock.
      Threads.start(
          "hearth-save",
          () -> {
            try {
              saveReplacement(session, event.name(), replaced);
            } catch (Exception e) {
              LOG.debug("Could not store a function's file for {}", session.id(), e);
            }
          });
    } else {
      saveReplacement(session, event.name(), replaced);
    }
  }

  private void saveReplacement(Session session, String name, UploadLinks.Link replaced)
      throws IOException {
    try {
      journals.save(session);
    } finally {
      linksOf(session).release(name, replaced);
    }
  }

  @Override
  public PartKind kind() {
    return PartKind.UPLOAD;
  }

  @Override
  public Map<String, UploadLinks.Link> entries(Session session) {
    UploadLinks links = bySession.get(session.holder().session().sessionState());
    return links == null ? Map.of() : links.all();
  }

  @Override
  public void encode(Session session, String name, UploadLinks.Link entry, OutputStream out)
      throws IOException {
    out.write(VERSION);
    new DataOutputStream(out).writeLong(entry.rank());
    Files.copy(entry.file(), out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    UploadLinks links = linksOf(session);
    for (StoredEntry entry : stored) {
      try (DataInputStream in = new DataInputStream(entry.open())) {
        if (in.read() != VERSION) {
          throw new IOException("A later release of Hearth stored this session");
        }
        links.add(entry.name(), in.readLong(), in);
      }
    }
    for (Map.Entry<String, UploadLinks.Link> entry : links.all().entrySet()) {
      if (entry.getKey().matches("(?s)(classes|jars)/.*")
          && ConfinedUser.of(session.holder().session()).isPresent()) {
        links.revert(entry.getKey(), null);
        Losses.tellOnce(session, "the upload " + entry.getKey(), Losses.NEEDS_TRUST);
        continue;
      }
      try {
        uploads.restore(session.holder(), entry.getKey(), entry.getValue().file());
      } catch (RuntimeException e) {
        // This release may reject an upload that an older one accepted. I/O errors are not caught:
        // they fail the restore.
        links.revert(entry.getKey(), null);
        Losses.tellOnce(session, "the upload " + entry.getKey(), "Send it again.");
      }
    }
  }

  /**
   * Spark cannot remove a newly added file, so that stays in the live session. The client is told
   * that the upload failed, and sends it again.
   */
  @Override
  public void undo(Session session, String name, UploadLinks.@Nullable Link written)
      throws IOException {
    linksOf(session).revert(name, written);
    if (written != null) {
      uploads.restore(session.holder(), name, written.file());
    } else if (name.startsWith(FRAME)) {
      dropFrame(session, name.substring(FRAME.length()));
    }
  }

  /**
   * Removes a local DataFrame that could not be stored. Otherwise the client would see that the
   * session has it, and never send it again.
   */
  private static void dropFrame(Session session, String hash) {
    BlockManager blocks = SparkEnv.get().blockManager();
    CacheId own = new CacheId(session.holder().serverSessionId(), hash);
    if (blocks.getStatus(own).isDefined()) {
      StateHooks.LOCAL_FRAMES.of(session.holder().artifactManager()).remove(hash);
      blocks.removeBlock(own, false);
    }
  }

  private UploadLinks linksOf(Session session) {
    SessionState state = session.holder().session().sessionState();
    UploadLinks links = session.resource(UploadLinks.class, UploadLinks::new);
    if (bySession.putIfAbsent(state, links) == null) {
      session.own("the list of its uploads", () -> bySession.remove(state));
    }
    return links;
  }
}
