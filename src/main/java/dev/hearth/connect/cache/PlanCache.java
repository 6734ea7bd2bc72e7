package dev.hearth.connect.cache;

import dev.hearth.connect.StreamViews;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.CacheHooks;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.sparkproject.connect.protobuf.ByteString;
import org.sparkproject.connect.protobuf.UnknownFieldSet;
import scala.Function1;

/**
 * Keys a session's plan cache on the relation and the request's snapshot, because a UDTF's analyze
 * and a data source's schema run Python during planning. Spark's cache takes only a relation as its
 * key, so the key is a copy of it that carries the spec's digest as an unknown field. A
 * foreachBatch function's keys also name its stream, which has its own temporary views.
 */
@Singleton
final class PlanCache implements SparkCustomizer {
  /** The largest field number that protobuf allows. */
  private static final int DIGEST_FIELD = (1 << 29) - 1;

  private final PersistedPlans persisted;
  private final PlanFreshness freshness;
  private final Event<PlanCacheLookup> lookups;

  private final Sessions sessions;
  private final SnapshotRegistry snapshots;

  PlanCache(
      Sessions sessions,
      SnapshotRegistry snapshots,
      PersistedPlans persisted,
      PlanFreshness freshness,
      Event<PlanCacheLookup> lookups) {
    this.sessions = sessions;
    this.snapshots = snapshots;
    this.persisted = persisted;
    this.freshness = freshness;
    this.lookups = lookups;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(CacheHooks.PLAN_CACHE, this::plan);
  }

  private LogicalPlan plan(Call call) {
    Relation relation = call.argument(0);
    Boolean wholeQuery = call.argument(1);
    Function1<Relation, LogicalPlan> transform = call.argument(2);
    WorkerSpec spec = snapshots.current().map(Snapshot::spec).orElse(WorkerSpec.PLAIN);
    Session session = sessions.of(call.self());
    Optional<LogicalPlan> kept = persisted.find(session, relation, spec);
    if (kept.isPresent()) {
      return kept.get();
    }
    AtomicBoolean missed = new AtomicBoolean();
    Function1<Relation, LogicalPlan> onMiss =
        unused -> {
          missed.set(true);
          return transform.apply(relation);
        };
    Relation key = key(relation, spec);
    LogicalPlan plan = call.proceedWith(key, wholeQuery, onMiss);
    if (!missed.get() && !freshness.hasCurrentDefinitions(plan)) {
      session.holder().getPlanCache().get().invalidate(key);
      plan = call.proceedWith(key, wholeQuery, onMiss);
    }
    // Spark also looks up a query's inner relations but seldom stores them, so their misses are not
    // counted.
    if ((wholeQuery || !missed.get()) && !session.id().isInternal()) {
      lookups.fire(new PlanCacheLookup(!missed.get()));
    }
    return plan;
  }

  private static Relation key(Relation relation, WorkerSpec spec) {
    UnknownFieldSet.Field digest =
        UnknownFieldSet.Field.newBuilder()
            .addLengthDelimited(ByteString.copyFromUtf8(spec.digest()))
            .addLengthDelimited(ByteString.copyFromUtf8(StreamViews.servedStream().orElse("")))
            .build();
    return relation.toBuilder()
        .mergeUnknownFields(UnknownFieldSet.newBuilder().addField(DIGEST_FIELD, digest).build())
        .build();
  }
}
