package dev.hearth.catalog;

import dev.hearth.commit.Commits;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.TableErrors;
import dev.hearth.session.RequestScope;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkException;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.catalyst.util.SparkParserUtils$;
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

  private final Commits commits;

  LeftFolders(Commits commits) {
    this.commits = commits;
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    long began = commits.versions().tick();
    try {
      return work.get();
    } catch (SparkRuntimeException e) {
      if (!"LOCATION_ALREADY_EXISTS".equals(e.getCondition())) {
        throw e;
      }
      Map<String, String> parameters = e.getMessageParameters();
      String location = Objects.requireNonNull(parameters.get("location"));
      String folder = SparkParserUtils$.MODULE$.unescapeSQLString(location, false);
      requireUnchanged(new Path(folder), began);
      String advice = ADVICE.formatted(parameters.get("identifier"), location);
      // Programs catch this class. The JVM client words its message anew, but keeps its cause's.
      throw new SparkRuntimeException(
          e.getCondition(),
          scala.collection.immutable.Map.from(CollectionConverters.asScala(parameters)),
          new SparkException(advice),
          e.getQueryContext(),
          advice);
    }
  }

  /** Spark looks without a lock, so it may have seen another user's new table in its commit. */
  private void requireUnchanged(Path folder, long began) {
    String place = LockNames.of(folder);
    try (var unused = commits.read(List.of(place))) {
      if (commits.versions().lastChange(place) > began) {
        throw TableErrors.changed(
            folder, "it was written during this request, and is no longer free.");
      }
    }
  }
}
