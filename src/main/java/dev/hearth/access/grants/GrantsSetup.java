package dev.hearth.access.grants;

import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Lending;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.rights.Rights;
import dev.hearth.spark.Bridge;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.GrantHooks;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.connect.proto.ExecutePlanResponse;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.catalog.GlobalTempViewManager;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.internal.SharedState;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Joins the checks of grants to Spark, unless no user of this server can ever be confined. */
@Singleton
public final class GrantsSetup implements SparkCustomizer {
  /** Named in {@code spark.sql.extensions}. */
  public static final class Extension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
      GrantsSetup setup = Bridge.get(GrantsSetup.class);
      extensions.injectPlanNormalizationRule(session -> setup.new CheckRights(session));
      extensions.injectOptimizerRule(session -> new BarrierRules.PushComparisons());
      extensions.injectPlannerStrategy(session -> new BarrierRules.Plan());
      return BoxedUnit.UNIT;
    }
  }

  private final Rights rights;
  private final Access access;
  private final FileGuard.Reach reach;

  GrantsSetup(Rights rights, Access access, FileGuard.Reach reach) {
    this.rights = rights;
    this.access = access;
    this.reach = reach;
  }

  @Override
  public void customize(SparkSetup setup) {
    if (!access.isPossible()) {
      return;
    }
    setup.append("spark.sql.extensions", Extension.class.getName());
    Lookups lookups = new Lookups(rights, access);
    setup.hook(GrantHooks.LOAD_TABLE, lookups::loadTable);
    setup.hook(GrantHooks.IN_VIEW, lookups::inView);
    setup.hook(GrantHooks.IN_FUNCTION, lookups::inFunction);
    setup.hook(GrantHooks.CALL_TABLE_FUNCTION, lookups::callTableFunction);
    setup.hook(GrantHooks.SCAN, this::scan);
    setup.hook(GrantHooks.DESCRIBE_SCAN, lookups::describeScan);
    setup.hook(GrantHooks.METRICS, GrantsSetup::metrics);
    Map<GlobalTempViewManager, GlobalViews> views = new ConcurrentHashMap<>();
    setup.hook(
        GrantHooks.GLOBAL_VIEWS,
        call ->
            views.computeIfAbsent(
                call.proceed(),
                sparks -> new GlobalViews(call.<SharedState>self().globalTempDB(), access)));
  }

  /** The operators below a view count the rows that it hides. */
  private static ExecutePlanResponse metrics(Call call) {
    ExecutePlanResponse response = call.proceed();
    return RightsCheck.hides(call.<Dataset<?>>argument(1).queryExecution().normalized())
        ? response.toBuilder().setMetrics(ExecutePlanResponse.Metrics.getDefaultInstance()).build()
        : response;
  }

  private Object scan(Call call) {
    Object rows = call.proceed();
    if (rows instanceof FileScanRDD scan) {
      FileIndex index = call.<FileSourceScanExec>self().relation().location();
      access.confinedUser().ifPresent(user -> ScanCheck.check(index, scan, user, reach));
    }
    return rows;
  }

  private final class CheckRights extends Rule<LogicalPlan> {
    private final org.apache.spark.sql.SparkSession session;

    CheckRights(org.apache.spark.sql.SparkSession session) {
      this.session = session;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return ConfinedUser.of(session)
          .map(user -> access.audited(user.name(), () -> checked(user, plan)))
          .orElse(plan);
    }

    private LogicalPlan checked(ConfinedUser user, LogicalPlan plan) {
      try {
        return new RightsCheck(rights, access, user).checked(plan);
      } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
        if (Forbidden.in(e).isPresent() && Lending.isCacheUpkeep()) {
          return plan;
        }
        throw e;
      }
    }
  }
}
