package dev.hearth.catalog;

import dev.hearth.session.RequestScope;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkException;
import org.apache.spark.SparkRuntimeException;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Spark's only advice on a folder without a table is to delete it, with all its rows. */
@Singleton
public final class LeftFolders implements RequestScope {
  private static final String ADVICE =
      """
      The folder may hold the rows of a table that an earlier release or another tool has left. \
      To make it a table again, run CREATE TABLE %1$s USING parquet LOCATION %2$s \
      (or with the format that it has), and then MSCK REPAIR TABLE %1$s if it has partitions. To \
      replace it, move the folder out of the warehouse.""";

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    try {
      return work.get();
    } catch (SparkRuntimeException e) {
      if (!"LOCATION_ALREADY_EXISTS".equals(e.getCondition())) {
        throw e;
      }
      Map<String, String> parameters = e.getMessageParameters();
      String advice = ADVICE.formatted(parameters.get("identifier"), parameters.get("location"));
      // Programs catch this class. The JVM client words its message anew, but keeps its cause's.
      throw new SparkRuntimeException(
          e.getCondition(),
          scala.collection.immutable.Map.from(CollectionConverters.asScala(parameters)),
          new SparkException(advice),
          e.getQueryContext(),
          advice);
    }
  }
}
