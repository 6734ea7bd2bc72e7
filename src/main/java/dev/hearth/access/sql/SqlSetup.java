package dev.hearth.access.sql;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.rights.Rights;
import dev.hearth.spark.Bridge;
import jakarta.annotation.Priority;
import jakarta.inject.Singleton;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.classic.SparkSession;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Gives every session the statements and the function, whether or not anybody is confined. */
@Singleton
@Priority(-2) // Around Delta's parser, and inside the one that checks a confined user's text.
public final class SqlSetup implements SparkCustomizer {
  /** Named in {@code spark.sql.extensions}. */
  public static final class Extension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
      GrantStatements grants = Bridge.get(GrantStatements.class);
      GroupStatements groups = Bridge.get(GroupStatements.class);
      Rights rights = Bridge.get(Rights.class);
      extensions.injectParser(
          (session, spark) -> new GrantParser(spark, (SparkSession) session, grants, groups));
      extensions.injectFunction(IsMember.function());
      extensions.injectPlanNormalizationRule(session -> new IsMember(rights));
      return BoxedUnit.UNIT;
    }
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.append("spark.sql.extensions", Extension.class.getName());
  }
}
