package dev.hearth.connect;

import static dev.hearth.variables.Variables.PREFIX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.Bridge;
import io.quarkus.test.junit.QuarkusTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.connect.proto.Range;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.connect.proto.RelationCommon;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import scala.Option;

@QuarkusTest
class PlanCacheTest {
  private RawSession session;
  private SessionHolder holder;
  private Relation relation;

  @BeforeEach
  void open() {
    session = new RawSession();
    holder = session.holder();
    relation =
        Relation.newBuilder()
            .setCommon(RelationCommon.newBuilder().setPlanId(1))
            .setRange(Range.newBuilder().setEnd(3).setStep(1))
            .build();
  }

  @AfterEach
  void close() {
    session.close();
  }

  private LogicalPlan plan() {
    return holder.withSession(
        spark -> new SparkConnectPlanner(holder, Option.empty()).transformRelation(relation, true));
  }

  private Set<Relation> keys() {
    return holder.getPlanCache().get().asMap().keySet();
  }

  @Test
  void fiveEnvironmentsGiveFiveEntriesAndAReturnIsAHit() {
    List<LogicalPlan> plans = new ArrayList<>();
    for (int index = 0; index < 5; index++) {
      session.set("A", "value " + index);
      plans.add(plan());
    }
    assertThat(keys()).hasSize(5);
    session.set("A", "value 1");
    assertThat(plan()).isSameAs(plans.get(1));
    assertThat(keys()).hasSize(5);
  }

  @Test
  void aWriteDuringPlanningDoesNotFileThePlanUnderTheNewEnvironment() {
    session.set("A", "old");
    LogicalPlan planned =
        holder.withSession(
            spark ->
                holder.usePlanCache(
                    relation,
                    true,
                    given -> {
                      session.set("A", "new");
                      return spark.range(3).logicalPlan();
                    }));
    assertThat(plan()).isNotSameAs(planned);
    session.set("A", "old");
    assertThat(plan()).isSameAs(planned);
  }

  @Test
  void aWriteBeforeTheLookupButAfterTheSnapshotChangesNothing() {
    session.set("A", "old");
    LogicalPlan first = plan();
    LogicalPlan second =
        holder.withSession(
            spark -> {
              session.set("A", "new");
              return new SparkConnectPlanner(holder, Option.empty())
                  .transformRelation(relation, true);
            });
    assertThat(second).isSameAs(first);
  }

  @Test
  void anOversizedEnvironmentIsNoBarToCachingAndIsNotInTheKey() {
    holder.session().conf().set(PREFIX + "BIG", "x".repeat(1 << 20));
    LogicalPlan first = plan();
    assertThat(plan()).isSameAs(first);
    assertThat(keys()).singleElement().matches(key -> key.getSerializedSize() < 200);
  }

  @Test
  void aRequestLeavesNoSnapshotBehind() {
    SnapshotRegistry snapshots = Bridge.get(SnapshotRegistry.class);
    Snapshot snapshot = holder.withSession(spark -> snapshots.current().orElseThrow());
    assertThat(snapshots.find(snapshot.id())).isEmpty();
    assertThat(holder.session().sparkContext().getLocalProperty(Snapshot.LOCAL_PROPERTY)).isNull();
  }
}
