package dev.hearth.connect;

import com.google.common.collect.Sets;
import dev.hearth.common.SessionOwned;
import java.util.Map;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import scala.collection.mutable.HashMap;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The temporary views that one stream's function sees: its session's, except under the names that
 * the function has itself defined or dropped. The session's catalog is the lock.
 */
final class ViewOverlay implements SessionOwned {
  private volatile HashMap<String, TemporaryViewRelation> visible = new HashMap<>();
  private volatile Map<String, TemporaryViewRelation> inherited = Map.of();

  /** Takes over the session's changes, and returns the map for Spark to read and change. */
  @SuppressWarnings("ReferenceEquality")
  HashMap<String, TemporaryViewRelation> over(HashMap<String, TemporaryViewRelation> ofSession) {
    Map<String, TemporaryViewRelation> latest = Map.copyOf(CollectionConverters.asJava(ofSession));
    Map<String, TemporaryViewRelation> views = CollectionConverters.asJava(visible);
    for (String name : Sets.union(inherited.keySet(), latest.keySet())) {
      if (views.get(name) == inherited.get(name)) {
        views.compute(name, (unused, old) -> latest.get(name));
      }
    }
    inherited = latest;
    return visible;
  }

  /** Frees the views now. Otherwise they count against their user until a garbage collection. */
  void release() {
    visible = new HashMap<>();
    inherited = Map.of();
  }
}
