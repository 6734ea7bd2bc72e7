package dev.hearth.connect.cache;

import com.google.common.collect.MapMaker;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.common.SessionId;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.Session;
import dev.hearth.session.SessionOpened;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.PythonUse;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.CacheHooks;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CachedData;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.jdk.javaapi.OptionConverters;

/**
 * Makes cached rows that Python computed visible only to the session that cached them, since they
 * depend on its environment. Spark's data cache is shared by all sessions and matches by plan, and
 * two sessions can have equal plans through a clone or a global temporary view.
 */
@Singleton
final class DataCacheOwners implements SparkCustomizer {
  /** Set while Spark works on a session's entries outside a request of that session. */
  private static final ThreadLocal<SessionId> ACTING_FOR = new ThreadLocal<>();

  /**
   * The owner of each cache key, compared by identity. {@link #own} copies a key, so that no two
   * entries share one.
   */
  private final Map<LogicalPlan, SessionId> owners = new MapMaker().weakKeys().makeMap();

  /** The user who cached each key. A confined user drops only their own. */
  private final Map<LogicalPlan, String> makers = new MapMaker().weakKeys().makeMap();

  private final PersistedPlans persisted;
  private final PlanFreshness freshness;
  private final Event<FrameCaching> caching;

  private final SnapshotRegistry snapshots;

  DataCacheOwners(
      SnapshotRegistry snapshots,
      PersistedPlans persisted,
      PlanFreshness freshness,
      Event<FrameCaching> caching) {
    this.caching = caching;
    this.snapshots = snapshots;
    this.persisted = persisted;
    this.freshness = freshness;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(CacheHooks.CACHE_ADD, this::add);
    setup.hook(CacheHooks.CACHE_REBUILD, this::rebuild);
    setup.hook(CacheHooks.CACHE_LOOKUP, this::lookUp);
    setup.hook(CacheHooks.CACHE_REMOVE, this::remove);
    setup.hook(CacheHooks.CACHE_CLEAR, this::clear);
  }

  void onOpen(@Observes SessionOpened event) {
    Session session = event.session();
    session.own("the cached rows", () -> dropAll(session.id(), session.holder().session()));
  }

  /** Uncaches a closed session's entries, which no other session can use. */
  private void dropAll(SessionId session, SparkSession spark) {
    Function1<LogicalPlan, Object> owned = key -> session.equals(owners.get(key));
    if (owners.containsValue(session)) {
      actingFor(
          session,
          () ->
              CacheHooks.UNCACHE.call(
                  spark.sharedState().cacheManager(), spark, owned, false, false));
    }
  }

  private @Nullable Object add(Call call) {
    Object[] arguments = call.arguments();
    LogicalPlan key = call.argument(2);
    Optional<Snapshot> snapshot = snapshots.current();
    if (snapshot.isPresent() && PythonUse.inExecution(key)) {
      arguments[2] = own(key, snapshot.get().session());
      persisted.cached(call.argument(1), snapshot.get().spec());
    }
    makers.put((LogicalPlan) arguments[2], CurrentUserContext.getCurrentUserOrEmpty());
    caching.fire(new FrameCaching((LogicalPlan) arguments[2]));
    return call.proceedWith(arguments);
  }

  /**
   * Keeps an entry's owner when Spark rebuilds it, which any session's write to its table causes.
   */
  private Option<CachedData> rebuild(Call call) {
    String maker = makers.getOrDefault(call.<CachedData>argument(1).plan(), "");
    Option<CachedData> rebuilt = rebuildAsOwner(call);
    OptionConverters.toJava(rebuilt).ifPresent(entry -> makers.put(entry.plan(), maker));
    return rebuilt;
  }

  private Option<CachedData> rebuildAsOwner(Call call) {
    SessionId owner = owners.get(call.<CachedData>argument(1).plan());
    if (owner == null) {
      return call.proceed();
    }
    // A Python operator captures the uploads of the thread that plans it. This is the writer's
    // thread, so switch to the owner's uploads.
    CachedData old = call.argument(1);
    SparkSession spark = old.cachedRepresentation().cachedPlan().session();
    Supplier<Option<CachedData>> plan =
        () -> spark.artifactManager().withResources(() -> call.proceedWith(spark, old));
    Option<CachedData> rebuilt = actingFor(owner, plan);
    return rebuilt.map(
        entry -> new CachedData(own(entry.plan(), owner), entry.cachedRepresentation()));
  }

  private @Nullable Object lookUp(Call call) {
    LogicalPlan plan = call.argument(0);
    Function1<CachedData, Object> usable = call.argument(1);
    // Spark looks a rebuilt entry's own key up before it stores the entry.
    SessionId asker = owners.get(plan);
    Function1<CachedData, Object> usableAndVisible =
        entry ->
            isVisible(entry.plan(), asker)
                && freshness.hasCurrentRows(entry.plan())
                && (Boolean) usable.apply(entry);
    return call.proceedWith(plan, usableAndVisible);
  }

  /**
   * Stops one session from uncaching another's entries. A cascading removal means that the
   * underlying data has changed, so it still reaches them all.
   */
  private @Nullable Object remove(Call call) {
    Object[] arguments = call.arguments();
    Function1<LogicalPlan, Object> matches = call.argument(1);
    if (!call.<Boolean>argument(2)) {
      Function1<LogicalPlan, Object> matchesAndVisible =
          key -> isVisible(key, null) && mayDrop(key) && (Boolean) matches.apply(key);
      arguments[1] = matchesAndVisible;
    }
    return call.proceedWith(arguments);
  }

  private @Nullable Object clear(Call call) {
    if (FileGuard.userOfThread().isEmpty()) {
      return call.proceed();
    }
    Function1<LogicalPlan, Object> all = key -> true;
    return CacheHooks.UNCACHE.call(call.self(), SparkSession.active(), all, false, false);
  }

  private boolean mayDrop(LogicalPlan key) {
    return FileGuard.userOfThread().map(user -> user.equals(makers.get(key))).orElse(true);
  }

  private LogicalPlan own(LogicalPlan key, SessionId owner) {
    LogicalPlan copy = key.clone();
    owners.put(copy, owner);
    return copy;
  }

  private boolean isVisible(LogicalPlan key, @Nullable SessionId asker) {
    SessionId owner = owners.get(key);
    return owner == null || owner.equals(asker == null ? currentSession() : asker);
  }

  private @Nullable SessionId currentSession() {
    return Optional.ofNullable(ACTING_FOR.get())
        .or(() -> snapshots.current().map(Snapshot::session))
        .orElse(null);
  }

  private static <T> T actingFor(SessionId session, Supplier<T> work) {
    SessionId outer = ACTING_FOR.get();
    ACTING_FOR.set(session);
    try {
      return work.get();
    } finally {
      ACTING_FOR.set(outer);
    }
  }
}
