package dev.hearth.queries;

import dev.hearth.common.CurrentQuery;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Set;
import scala.jdk.javaapi.OptionConverters;

/**
 * Attributes a thread's Spark work to a query until it is closed. It sets a local property, which
 * tasks inherit, and a job tag, which the listener event with the plan carries.
 */
final class QueryAttribution implements AutoCloseable {
  private static final String TAG = "hearth-query-";

  private final SparkContext context;
  private final @Nullable String outer;

  QueryAttribution(SparkContext context, TrackedQuery query) {
    this.context = context;
    this.outer = context.getLocalProperty(CurrentQuery.PROPERTY);
    mark(query.id());
  }

  static Optional<String> queryIn(Set<String> tags) {
    return OptionConverters.toJava(tags.find(tag -> tag.startsWith(TAG)))
        .map(tag -> tag.substring(TAG.length()));
  }

  @Override
  public void close() {
    mark(outer);
  }

  private void mark(@Nullable String id) {
    String before = context.getLocalProperty(CurrentQuery.PROPERTY);
    if (before != null) {
      context.removeJobTag(TAG + before);
    }
    context.setLocalProperty(CurrentQuery.PROPERTY, id);
    if (id != null) {
      context.addJobTag(TAG + id);
    }
  }
}
