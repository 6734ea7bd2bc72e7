package dev.hearth.durable.parts.cached;

import dev.hearth.spark.hooks.inventory.StateHooks;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CachedData;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** One session's marks. Any session can empty the shared cache, so they are checked against it. */
final class CacheMarks {
  /** It holds no plan on the heap once the cache has let go of it. */
  private record Live(CacheMark mark, WeakReference<LogicalPlan> key) {}

  private final Map<String, Live> live = new HashMap<>();

  /** Those from before a restart that no request has used yet. */
  private final Map<String, CacheMark> waiting = new HashMap<>();

  /** Spark replaces its list of entries at each change. */
  private WeakReference<Object> checkedAgainst = new WeakReference<>(null);

  synchronized void add(CacheMark mark, LogicalPlan key) {
    live.put(mark.key(), new Live(mark, new WeakReference<>(key)));
    checkedAgainst.clear();
  }

  synchronized void await(CacheMark mark) {
    waiting.put(mark.key(), mark);
  }

  synchronized List<CacheMark> waiting() {
    return List.copyOf(waiting.values());
  }

  /** Whether the caller is the one to cache it again. */
  synchronized boolean claim(CacheMark mark) {
    return waiting.remove(mark.key()) != null;
  }

  @SuppressWarnings("ReferenceEquality")
  synchronized Map<String, CacheMark> all(SparkSession spark) {
    Map<String, CacheMark> all = new HashMap<>(waiting);
    if (!live.isEmpty()) {
      Seq<CachedData> entries = StateHooks.CACHED_DATA.of(spark.sharedState().cacheManager());
      if (checkedAgainst.get() != entries) {
        checkedAgainst = new WeakReference<>(entries);
        for (Live one : List.copyOf(live.values())) {
          follow(one, CollectionConverters.asJava(entries));
        }
      }
      live.forEach((key, one) -> all.put(key, one.mark()));
    }
    return all;
  }

  /** An entry gets a new key when a write rebuilds it. */
  private void follow(Live one, List<CachedData> entries) {
    CacheMark mark = one.mark();
    LogicalPlan key = one.key().get();
    live.remove(mark.key());
    for (CachedData entry : entries) {
      if ((key != null && entry.plan().sameResult(key))
          || (key == null
              && mark.table()
              && entry.cachedRepresentation().cacheBuilder().tableName().contains(mark.name()))) {
        live.put(mark.key(), new Live(mark, new WeakReference<>(entry.plan())));
        return;
      }
    }
  }
}
