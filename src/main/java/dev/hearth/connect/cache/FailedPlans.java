package dev.hearth.connect.cache;

import dev.hearth.session.RequestScope;
import jakarta.inject.Singleton;
import java.util.function.Supplier;
import org.apache.spark.sql.AnalysisException;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.OptionConverters;

/**
 * Drops a session's unresolved plans from its plan cache when an analysis fails. Spark marks on a
 * plan which rules changed nothing, and skips them from then on. A DataFrame that has once missed
 * its table would therefore go on missing it after the table was created.
 */
@Singleton
public final class FailedPlans implements RequestScope {
  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    try {
      return work.get();
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      if (e instanceof AnalysisException) {
        OptionConverters.toJava(request.session().holder().getPlanCache())
            .ifPresent(plans -> plans.asMap().values().removeIf(plan -> !plan.resolved()));
      }
      throw e;
    }
  }
}
