package dev.hearth.tables;

import dev.hearth.commit.DiskReserve;
import dev.hearth.spark.Bridge;
import dev.hearth.tables.read.FreshFilesRule;
import dev.hearth.tables.read.Listings;
import dev.hearth.tables.write.WriteOptions;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.DropNamespace;
import org.apache.spark.sql.catalyst.plans.logical.DropPartitions;
import org.apache.spark.sql.catalyst.plans.logical.DropTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TruncatePartition;
import org.apache.spark.sql.catalyst.plans.logical.TruncateTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** This package's rules for each session. It is named in {@code spark.sql.extensions}. */
public final class TableExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Listings listings = Bridge.get(Listings.class);
    DiskReserve reserve = Bridge.get(DiskReserve.class);
    extensions.injectHintResolutionRule(session -> new MakeRoomForDrops(reserve));
    extensions.injectPlanNormalizationRule(
        session -> new FreshFilesRule((SparkSession) session, listings));
    extensions.injectCheckRule(
        session ->
            plan -> {
              WriteOptions.checkJdbc(plan);
              return BoxedUnit.UNIT;
            });
    return BoxedUnit.UNIT;
  }

  /** Runs before a command's table is looked up, since even opening the metastore writes. */
  private static final class MakeRoomForDrops extends Rule<LogicalPlan> {
    private final DiskReserve reserve;

    MakeRoomForDrops(DiskReserve reserve) {
      this.reserve = reserve;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (plan instanceof DropTable
          || plan instanceof DropNamespace
          || plan instanceof DropPartitions
          || plan instanceof TruncateTable
          || plan instanceof TruncatePartition) {
        reserve.releaseIfDiskIsFull();
      }
      return plan;
    }
  }
}
