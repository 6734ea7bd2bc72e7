package dev.hearth.queries;

import com.google.common.cache.CacheBuilder;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ConcurrentMap;

/** What each user's queries have cost since the start. */
@Singleton
public final class UsageByUser {
  /** One user's totals. */
  public record Entry(String userId, long queries, Cost cost) {
    Entry plus(Entry other) {
      return new Entry(userId, queries + other.queries, cost.plus(other.cost));
    }
  }

  /**
   * Without tokens, clients can invent user ids, so the map is bounded. The least recently active
   * users are evicted first.
   */
  private static final int MAX_BYTES = 4 << 20;

  private static final int ENTRY_BYTES = 200;

  private final ConcurrentMap<String, Entry> users =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_BYTES)
          .weigher((String user, Entry entry) -> ENTRY_BYTES + 2 * user.length())
          .<String, Entry>build()
          .asMap();

  /** Ordered by user id. */
  public List<Entry> entries() {
    return users.values().stream().sorted(Comparator.comparing(Entry::userId)).toList();
  }

  void add(String userId, long queries, Cost cost) {
    users.merge(userId, new Entry(userId, queries, cost), Entry::plus);
  }
}
