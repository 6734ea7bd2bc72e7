package dev.hearth.planning;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import jakarta.inject.Singleton;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Adds the rule for small inputs to each session. */
@Singleton
public final class PlanningSetup implements SparkCustomizer {
  @Override
  public void customize(SparkSetup setup) {
    setup.append("spark.sql.extensions", Extension.class.getName());
  }

  /** Spark makes it by name. */
  public static final class Extension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
      extensions.injectQueryPostPlannerStrategyRule(session -> new SmallInputs());
      return BoxedUnit.UNIT;
    }
  }
}
