package dev.hearth.system;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.Bridge;
import io.quarkus.arc.All;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.AliasIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;
import scala.runtime.AbstractFunction1;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * Resolves the names under {@code hearth.system}. They are not a catalog of Spark's, since one
 * called hearth would hide a database of that name.
 */
@Singleton
public final class SystemTables implements SparkCustomizer {
  /** Named in {@code spark.sql.extensions}. */
  public static final class Extension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
      SystemTables tables = Bridge.get(SystemTables.class);
      extensions.injectHintResolutionRule(session -> tables.new Resolve());
      return BoxedUnit.UNIT;
    }
  }

  private final List<SystemTable> tables;

  SystemTables(@All List<SystemTable> tables) {
    this.tables = tables;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.append("spark.sql.extensions", Extension.class.getName());
  }

  private Optional<SystemTable> namedBy(LogicalPlan node) {
    if (!(node instanceof UnresolvedRelation read) || read.multipartIdentifier().size() != 3) {
      return Optional.empty();
    }
    String name = read.multipartIdentifier().mkString(".");
    return tables.stream()
        .filter(table -> name.equalsIgnoreCase("hearth.system." + table.name()))
        .findAny();
  }

  private final class Resolve extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan.resolveOperatorsUp(
          new AbstractPartialFunction<>() {
            @Override
            public boolean isDefinedAt(LogicalPlan node) {
              return namedBy(node).isPresent();
            }

            @Override
            public LogicalPlan apply(LogicalPlan node) {
              return new SubqueryAlias(
                  new AliasIdentifier(((UnresolvedRelation) node).multipartIdentifier().last()),
                  DataSourceV2Relation.create(
                      namedBy(node).orElseThrow().open(), Option.empty(), Option.empty()));
            }
          });
    }
  }
}
