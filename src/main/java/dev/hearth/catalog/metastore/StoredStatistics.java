package dev.hearth.catalog.metastore;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.catalog.CatalogColumnStat;
import org.apache.spark.sql.catalyst.catalog.CatalogStatistics;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;
import scala.math.BigInt;

/** What ANALYZE found, under the keys that Spark's Hive catalog uses. */
final class StoredStatistics {
  private static final String SIZE = "spark.sql.statistics.totalSize";
  private static final String ROWS = "spark.sql.statistics.numRows";
  private static final String COLUMNS = "spark.sql.statistics.colStats.";
  private static final String EACH_COLUMN_HAS = ".version";

  private StoredStatistics() {}

  static void write(Option<CatalogStatistics> statistics, StoredParameters into) {
    if (statistics.isEmpty()) {
      return;
    }
    into.put(SIZE, statistics.get().sizeInBytes().toString());
    into.put(ROWS, statistics.get().rowCount());
    CollectionConverters.asJava(statistics.get().colStats())
        .forEach(
            (name, column) ->
                CollectionConverters.asJava(column.toMap(name))
                    .forEach((key, value) -> into.put(COLUMNS + key, value)));
  }

  static Option<CatalogStatistics> read(String table, StoredParameters from) {
    Map<String, String> figures = from.under(COLUMNS);
    var all = StoredParameters.toScala(figures);
    Map<String, CatalogColumnStat> columns = new HashMap<>();
    for (String key : figures.keySet()) {
      if (key.endsWith(EACH_COLUMN_HAS)) {
        String name = key.substring(0, key.length() - EACH_COLUMN_HAS.length());
        CatalogColumnStat.fromMap(table, name, all).foreach(column -> columns.put(name, column));
      }
    }
    Option<BigInt> rows = Option.apply(from.get(ROWS)).map(count -> BigInt.apply(count));
    return Option.apply(from.get(SIZE))
        .map(
            size ->
                new CatalogStatistics(BigInt.apply(size), rows, StoredParameters.toScala(columns)));
  }
}
