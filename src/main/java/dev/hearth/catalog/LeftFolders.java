package dev.hearth.catalog;

import dev.hearth.connect.RequestScope;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Spark's only advice on a folder without a table is to delete it, with all its rows. */
@Singleton
final class LeftFolders implements RequestScope {
  private static final String ADVICE =
      """
      [LOCATION_ALREADY_EXISTS] The folder %2$s already exists, but %1$s is not in the catalog. \
      An earlier release, or a write that was cut short, may have left it. To make it a table \
      again, run CREATE TABLE %1$s USING parquet LOCATION %2$s (or with the format that it has), \
      and then MSCK REPAIR TABLE %1$s if it has partitions. Otherwise remove the folder, or choose \
      another name. SQLSTATE: 42710""";

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    try {
      return work.get();
    } catch (SparkRuntimeException e) {
      if (!"LOCATION_ALREADY_EXISTS".equals(e.getCondition())) {
        throw e;
      }
      Map<String, String> parameters = e.getMessageParameters();
      String message = ADVICE.formatted(parameters.get("identifier"), parameters.get("location"));
      throw SparkErrors.rethrow(
          SparkErrors.of(message, e.getCondition(), parameters, e.getSqlState()));
    }
  }
}
