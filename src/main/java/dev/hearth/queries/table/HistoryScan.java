package dev.hearth.queries.table;

import dev.hearth.queries.executor.HistoryReaders;
import dev.hearth.queries.executor.HistoryReaders.Wanted;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.GreaterThan;
import org.apache.spark.sql.sources.GreaterThanOrEqual;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One scan of the history. The filters that have an index narrow it, and Spark still checks all.
 */
final class HistoryScan
    implements SupportsPushDownFilters, SupportsPushDownRequiredColumns, Scan, Batch {
  private final @Nullable String onlyUser;
  private final Map<String, String> equal = new HashMap<>();
  private StructType schema = QueryColumn.schema();
  private long from;

  /** With null it reads everyone's queries. */
  HistoryScan(@Nullable String onlyUser) {
    this.onlyUser = onlyUser;
  }

  @Override
  public Filter[] pushFilters(Filter[] filters) {
    for (Filter filter : filters) {
      if (filter instanceof EqualTo same && same.value() instanceof String value) {
        equal.put(same.attribute(), value);
      } else if (filter instanceof GreaterThan bound) {
        narrow(bound.attribute(), bound.value());
      } else if (filter instanceof GreaterThanOrEqual bound) {
        narrow(bound.attribute(), bound.value());
      }
    }
    return filters;
  }

  @Override
  public Filter[] pushedFilters() {
    return new Filter[0];
  }

  @Override
  public void pruneColumns(StructType required) {
    schema = required;
  }

  @Override
  public Scan build() {
    return this;
  }

  @Override
  public StructType readSchema() {
    return schema;
  }

  @Override
  public String description() {
    return "The history of queries";
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return new InputPartition[] {
      new Wanted(
          List.of(schema.fieldNames()),
          onlyUser == null ? equal.get("userId") : onlyUser,
          equal.getOrDefault("sessionId", ""),
          equal.getOrDefault("state", ""),
          equal.getOrDefault("appName", ""),
          from,
          Long.MAX_VALUE)
    };
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new HistoryReaders();
  }

  private void narrow(String column, Object earliest) {
    if (column.equals("startTime")) {
      from = Math.max(from, DateTimeUtils.anyToMicros(earliest));
    }
  }
}
