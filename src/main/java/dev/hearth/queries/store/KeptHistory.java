package dev.hearth.queries.store;

import dev.hearth.common.StartFailure;
import dev.hearth.common.Stopwatch;
import dev.hearth.engine.ServerConfig;
import dev.hearth.queries.QueriesConfig;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.QueryHistory;
import dev.hearth.queries.TrackedQuery;
import dev.hearth.queries.UsageByUser;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The whole history: the file, and over it what {@link QueryHistory} still has in memory. No query
 * waits for the file. A reader saves first, so that a crash loses no query that somebody has seen.
 */
@Singleton
public final class KeptHistory {
  /** The part of the cap that is left for SQLite's log, and for what comes between two trims. */
  private static final long HEADROOM = 4 << 20;

  private static final Duration AFTER_FAILURE = Duration.ofSeconds(2);

  private final QueryHistory recent;
  private final HistoryFile file;
  private final LateValues lateValues = new LateValues();
  private final Duration retention;
  private final long maxBytes;
  private final boolean enabled;
  private volatile @Nullable Stopwatch failed;

  @Inject
  KeptHistory(QueryHistory recent, QueriesConfig config, ServerConfig server) {
    this(recent, config, server.dataDir().resolve("history"));
  }

  KeptHistory(QueryHistory recent, QueriesConfig config, Path folder) {
    this.recent = recent;
    this.file = new HistoryFile(folder);
    this.retention = config.retention();
    this.maxBytes = config.maxDisk().asLongValue() - HEADROOM;
    if (maxBytes < HEADROOM) {
      throw new StartFailure("hearth.queries.max-disk must be at least 8M.");
    }
    this.enabled = config.enabled();
    if (!enabled) {
      file.close();
    }
  }

  /** The newest first. Those from the file come without their plans. */
  public List<QueryFacts> page(QueryFilter filter, int limit) {
    save();
    // Memory is read first, since a query leaves it only once it is in the file.
    Map<Instant, QueryFacts> found = new TreeMap<>(Comparator.reverseOrder());
    recent
        .listed()
        .filter(query -> filter.admits(query.session(), query.startTime()))
        .sorted(Comparator.comparing(TrackedQuery::startTime).reversed())
        .map(TrackedQuery::facts)
        .filter(filter::admits)
        .limit(limit)
        .forEach(query -> found.put(query.startTime(), query));
    for (QueryFacts query : file.use(stored -> stored.ended(filter, limit)).orElse(List.of())) {
      found.computeIfAbsent(query.startTime(), start -> lateValues.masked(query));
    }
    return found.values().stream().limit(limit).toList();
  }

  public Optional<QueryFacts> find(String id) {
    save();
    return recent
        .find(id)
        .map(TrackedQuery::facts)
        .or(() -> file.use(stored -> stored.findEnded(id)).flatMap(one -> one))
        .map(lateValues::masked);
  }

  /**
   * What the stored queries that began since then have cost: one user's, or with null everyone's.
   */
  public List<UsageByUser.Entry> usage(@Nullable String user, Instant since) {
    save();
    return !enabled
        ? List.of()
        : file.use(stored -> stored.usage(user, since))
            .orElseThrow(() -> new IllegalStateException("The history of queries cannot be read"));
  }

  void save() {
    Stopwatch failure = failed;
    if (failure == null || failure.hasRun(AFTER_FAILURE)) {
      boolean saved = file.use(stored -> recent.saveChanges(stored::save)).isPresent();
      failed = saved ? null : Stopwatch.start();
    }
  }

  /** Removes some of what is too old or too much, and returns whether there was any. */
  boolean trim() {
    return file.use(stored -> stored.trim(Instant.now().minus(retention), maxBytes)).orElse(false);
  }

  LateValues lateValues() {
    return lateValues;
  }

  void maskLateValues() {
    lateValues.applyTo(file);
  }

  void close() {
    failed = null;
    save();
    maskLateValues();
    file.close();
  }
}
