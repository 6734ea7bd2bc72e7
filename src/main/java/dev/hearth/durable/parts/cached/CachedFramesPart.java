package dev.hearth.durable.parts.cached;

import dev.hearth.connect.cache.FrameCaching;
import dev.hearth.durable.Part;
import dev.hearth.durable.StoredEntry;
import dev.hearth.durable.parts.Messages;
import dev.hearth.durable.parts.StoredJson;
import dev.hearth.durable.parts.views.ViewFrames;
import dev.hearth.session.RequestScope;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.connect.protobuf.Message;
import scala.Function0;
import scala.Option;

/** Caches a frame or a table again when a request of its restored session first names it. */
@Singleton
public final class CachedFramesPart implements Part<CacheMark>, RequestScope {
  private static final Logger LOG = LoggerFactory.getLogger(CachedFramesPart.class);
  private static final Pattern CLEAR_CACHE = Pattern.compile("\\bclear\\s+cache\\b");

  /** The DataFrame that this thread is caching. */
  private final ThreadLocal<@Nullable Relation> persisting = new ThreadLocal<>();

  private final Sessions sessions;
  private final SnapshotRegistry snapshots;

  CachedFramesPart(Sessions sessions, SnapshotRegistry snapshots) {
    this.sessions = sessions;
    this.snapshots = snapshots;
  }

  void mark(@Observes FrameCaching event) {
    Session session =
        snapshots.current().map(Snapshot::session).flatMap(sessions::find).orElse(null);
    Relation frame = persisting.get();
    if (session != null && event.table() != null) {
      marksOf(session).add(CacheMark.of(event.table(), true, event.level()), event.key());
    } else if (session != null && frame != null && isRepeatable(frame)) {
      marksOf(session)
          .add(CacheMark.of(CacheMark.nameOf(frame), false, event.level()), event.key());
    }
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    if (request.session().isRestored()) {
      cacheAgain(request);
    }
    return request.message() instanceof AnalyzePlanRequest analyze && analyze.hasPersist()
        ? persisting(analyze.getPersist().getRelation(), work)
        : work.get();
  }

  @Override
  public String kind() {
    return "cached";
  }

  @Override
  public int order() {
    return 80;
  }

  @Override
  public Map<String, CacheMark> entries(Session session) {
    return marksOf(session).all(session.holder().session());
  }

  @Override
  public void encode(Session session, String name, CacheMark entry, OutputStream out)
      throws IOException {
    StoredJson.write(entry, out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    for (StoredEntry entry : stored) {
      marksOf(session).await(StoredJson.read(entry, CacheMark.class));
    }
  }

  /** This only notes what Spark has, so there is nothing to take back. */
  @Override
  public void undo(Session session, String name, @Nullable CacheMark written) {}

  private void cacheAgain(Request request) {
    Session session = request.session();
    List<CacheMark> waiting = marksOf(session).waiting();
    Message message = waiting.isEmpty() ? null : Messages.unpacked(request);
    if (!(message instanceof ExecutePlanRequest || message instanceof AnalyzePlanRequest)) {
      return;
    }
    List<Object> contents = Messages.contents(message);
    String text = Messages.text(contents);
    if (CLEAR_CACHE.matcher(text).find()
        || contents.stream()
            .anyMatch(org.apache.spark.connect.proto.ClearCache.class::isInstance)) {
      waiting.forEach(marksOf(session)::claim);
      return;
    }
    SparkSession spark = session.holder().session();
    Map<String, CacheMark> frames = new HashMap<>();
    for (CacheMark mark : waiting) {
      if (!mark.table()) {
        frames.put(mark.name(), mark);
      } else if (text.contains(lastPart(mark.name()))) {
        attempt(session, mark, () -> spark.catalog().cacheTable(mark.name(), mark.level()));
      }
    }
    if (!frames.isEmpty()) {
      ViewFrames.behind(spark, text).forEach(frame -> contents.addAll(Messages.contents(frame)));
    }
    // The inner ones first, so that the outer ones are computed from them.
    Collections.reverse(contents);
    for (Object content : contents) {
      if (content instanceof Relation frame) {
        CacheMark mark = frames.get(CacheMark.nameOf(frame));
        if (mark != null) {
          attempt(session, mark, () -> persist(session, frame, mark.level()));
        }
      }
    }
  }

  private void persist(Session session, Relation frame, StorageLevel level) {
    SparkConnectPlanner planner = new SparkConnectPlanner(session.holder(), Option.empty());
    var rows = Dataset.ofRows(planner.session(), planner.transformRelation(frame, true));
    persisting(frame, () -> rows.persist(level));
  }

  /**
   * The request itself reports a frame that no longer works, and needs no cache for one that does.
   */
  private static void attempt(Session session, CacheMark mark, Runnable caching) {
    SparkSession spark = session.holder().session();
    Function0<Boolean> work =
        () -> {
          caching.run();
          return true;
        };
    try {
      if (marksOf(session).claim(mark)) {
        spark.artifactManager().withResources(() -> spark.withActive(work));
      }
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        throw e;
      }
      LOG.debug("A frame of {} is no longer cached: {}", session.id(), e.getClass().getName());
    }
  }

  private @Nullable Object persisting(Relation frame, Supplier<@Nullable Object> work) {
    persisting.set(frame);
    try {
      return work.get();
    } finally {
      persisting.remove();
    }
  }

  /** Spark runs these relations as it plans them. */
  private static boolean isRepeatable(Relation frame) {
    return Messages.contents(frame).stream()
        .noneMatch(
            one -> one instanceof Relation inner && (inner.hasCatalog() || inner.hasExtension()));
  }

  private static String lastPart(String table) {
    return table.substring(table.lastIndexOf('.') + 1).replace("`", "").toLowerCase(Locale.ROOT);
  }

  private static CacheMarks marksOf(Session session) {
    return session.resource(CacheMarks.class, CacheMarks::new);
  }
}
