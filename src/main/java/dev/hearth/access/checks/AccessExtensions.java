package dev.hearth.access.checks;

import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Confs;
import dev.hearth.access.Formats;
import dev.hearth.access.Lending;
import dev.hearth.access.Options;
import dev.hearth.spark.Bridge;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** The checks of each session's SQL and plans. It is named in {@code spark.sql.extensions}. */
public final class AccessExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Access access = Bridge.get(Access.class);
    Confs confs = Bridge.get(Confs.class);
    Formats formats = Bridge.get(Formats.class);
    Options options = Bridge.get(Options.class);
    Function<SparkSession, Optional<PlanCheck>> checks =
        session ->
            ConfinedUser.of(session)
                // A path in a stored view's text is its owner's.
                .map(user -> Lending.isActive() ? access.confinedUser().orElse(user) : user)
                .map(user -> new PlanCheck(session, user, confs, formats, options));
    extensions.injectParser(
        (session, parser) -> new CheckingParser(parser, () -> checks.apply(session)));
    // The rules for hints are the last to run before Spark looks a table up or lists a folder.
    extensions.injectHintResolutionRule(session -> new CheckPlans(() -> checks.apply(session)));
    extensions.injectCheckRule(
        session ->
            plan -> {
              checks.apply(session).ifPresent(check -> check.checkAnalyzed(plan));
              return BoxedUnit.UNIT;
            });
    return BoxedUnit.UNIT;
  }

  private static final class CheckPlans extends Rule<LogicalPlan> {
    private final Supplier<Optional<PlanCheck>> check;

    CheckPlans(Supplier<Optional<PlanCheck>> check) {
      this.check = check;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return check.get().map(confined -> confined.checked(plan)).orElse(plan);
    }
  }
}
