package dev.hearth.scheduling;

import com.google.common.base.Suppliers;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.SchedulingHooks;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SubqueryBroadcastExec$;
import org.apache.spark.sql.execution.SubqueryExec$;
import org.apache.spark.sql.execution.adaptive.ResultQueryStageExec$;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec$;
import org.apache.spark.sql.internal.StaticSQLConf;
import org.apache.spark.util.ThreadUtils;

/**
 * Gives each user a copy of the thread pools in which Spark waits for subqueries, broadcasts and
 * adaptive stages. Spark has one of each, so sixteen stuck subqueries would hold up everybody's.
 */
@Singleton
final class UserPools implements SparkCustomizer {
  private static final int IDLE_SECONDS = 5;

  private record Kind(String threadName, ConfigEntry<Object> size) {}

  private record Key(String user, Kind kind) {}

  private final RunningRequests requests;

  /**
   * Spark's shared pools. Looked up at the first query, because Spark reads a pool's size from the
   * confs when its class is first used.
   */
  private final Supplier<Map<ExecutorService, Kind>> kinds = Suppliers.memoize(UserPools::kinds);

  /** The values are weak. A pool's threads refer to it, so it is dropped once they have ended. */
  private final LoadingCache<Key, ExecutorService> pools =
      CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(key -> newPool(key.kind())));

  UserPools(RunningRequests requests) {
    this.requests = requests;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(SchedulingHooks.RUN_IN_POOL, this::submit);
  }

  private Object submit(Call call) {
    SparkSession session = call.argument(0);
    ExecutorService pool = call.argument(1);
    Optional<String> user = Owners.userOfThread(session.sparkContext());
    Kind kind = kinds.get().get(pool);
    if (user.isPresent() && kind != null) {
      pool = pools.getUnchecked(new Key(user.get(), kind));
    }
    return call.proceedWith(session, pool, requests.asPartOfCurrent(call.argument(2)));
  }

  private static ExecutorService newPool(Kind kind) {
    int size = (Integer) SparkEnv.get().conf().get(kind.size());
    return ThreadUtils.newDaemonCachedThreadPool(kind.threadName(), size, IDLE_SECONDS);
  }

  private static Map<ExecutorService, Kind> kinds() {
    return Map.of(
        SubqueryExec$.MODULE$.executionContext(),
        new Kind("subquery", StaticSQLConf.SUBQUERY_MAX_THREAD_THRESHOLD()),
        SubqueryBroadcastExec$.MODULE$.executionContext(),
        new Kind("dynamicpruning", StaticSQLConf.BROADCAST_EXCHANGE_MAX_THREAD_THRESHOLD()),
        BroadcastExchangeExec$.MODULE$.executionContext(),
        new Kind("broadcast-exchange", StaticSQLConf.BROADCAST_EXCHANGE_MAX_THREAD_THRESHOLD()),
        ShuffleExchangeExec$.MODULE$.executionContext(),
        new Kind("shuffle-exchange", StaticSQLConf.SHUFFLE_EXCHANGE_MAX_THREAD_THRESHOLD()),
        ResultQueryStageExec$.MODULE$.executionContext(),
        new Kind("result-stage", StaticSQLConf.RESULT_QUERY_STAGE_MAX_THREAD_THRESHOLD()));
  }
}
