package dev.hearth.connect.cache;

import dev.hearth.session.RequestScope;
import dev.hearth.session.Session;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.spark.PythonUse;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the analyzed plan of a cached DataFrame whose planning ran Python (a data source, or a
 * UDTF's analyze). After the session's {@link WorkerSpec} changes, planning it again would give a
 * plan that matches no entry of the data cache: the rows would be recomputed, and unpersist would
 * not find them.
 */
@Singleton
public final class PersistedPlans implements RequestScope {
  private record Persisting(Session session, Relation relation) {}

  private record Kept(LogicalPlan analyzed, String digest) {}

  /** The remembered plans of one session. */
  private static final class KeptPlans {
    final Map<Relation, Kept> byRelation = new ConcurrentHashMap<>();
  }

  private static final ThreadLocal<Persisting> PERSISTING = new ThreadLocal<>();

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    if (!(request.message() instanceof AnalyzePlanRequest analyze && analyze.hasPersist())) {
      return work.get();
    }
    PERSISTING.set(new Persisting(request.session(), analyze.getPersist().getRelation()));
    try {
      return work.get();
    } finally {
      PERSISTING.remove();
    }
  }

  /** Called for each plan with Python in it that enters the data cache. */
  void cached(LogicalPlan analyzed, WorkerSpec spec) {
    Persisting request = PERSISTING.get();
    if (request != null && PythonUse.inPlanning(analyzed)) {
      Map<Relation, Kept> plans = plansOf(request.session());
      plans.values().removeIf(kept -> !isCached(request.session(), kept));
      plans.putIfAbsent(request.relation(), new Kept(analyzed, spec.digest()));
    }
  }

  /** The plan that the relation was cached with, if that was under another spec. */
  Optional<LogicalPlan> find(Session session, Relation relation, WorkerSpec spec) {
    return Optional.of(plansOf(session))
        .filter(plans -> !plans.isEmpty()) // Hashing a relation takes time.
        .map(plans -> plans.get(relation))
        .filter(kept -> !kept.digest().equals(spec.digest()) && isCached(session, kept))
        .map(Kept::analyzed);
  }

  private static Map<Relation, Kept> plansOf(Session session) {
    return session.resource(KeptPlans.class, KeptPlans::new).byRelation;
  }

  private static boolean isCached(Session session, Kept kept) {
    SparkSession spark = session.holder().session();
    return spark.sharedState().cacheManager().lookupCachedData(spark, kept.analyzed()).isDefined();
  }
}
