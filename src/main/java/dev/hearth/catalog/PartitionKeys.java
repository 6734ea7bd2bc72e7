package dev.hearth.catalog;

import static dev.hearth.catalog.metastore.StalePartitions.END_OF_VALUE;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.catalog.metastore.StoredParameters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.commons.lang3.Strings;
import org.apache.hadoop.hive.common.FileUtils;
import org.apache.spark.sql.catalyst.catalog.CatalogStatistics;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Map$;
import scala.math.BigInt;

/**
 * Translates a table's partitions between Spark's form and the stored one. Hive lowers the case of
 * the columns, and Derby cannot tell a value from the same one with a space after it.
 *
 * @param stored the metastore's names for the columns, in the same order
 */
record PartitionKeys(List<String> columns, List<String> stored) {
  private static final String STATISTICS = "spark.sql.statistics.";

  /** As in SHOW PARTITIONS, and as the path of the partition's default folder. */
  String name(Map<String, String> spec) {
    StringJoiner name = new StringJoiner("/");
    for (String column : columns) {
      name.add(ExternalCatalogUtils.getPartitionPathString(column, value(spec, column)));
    }
    return name.toString();
  }

  boolean isComplete(Map<String, String> spec) {
    return spec.size() == columns.size();
  }

  boolean matches(Map<String, String> partial, Map<String, String> spec) {
    return asJava(partial).keySet().stream()
        .allMatch(column -> value(partial, column).equals(value(spec, column)));
  }

  String storedName(Map<String, String> spec) {
    return FileUtils.makePartName(stored, stored.stream().map(storedSpec(spec)::apply).toList());
  }

  Map<String, String> storedSpec(Map<String, String> spec) {
    java.util.Map<String, String> result = new LinkedHashMap<>();
    for (int index = 0; index < columns.size(); index++) {
      String value = value(spec, columns.get(index));
      boolean marked = value.endsWith(" ") || value.endsWith(END_OF_VALUE);
      result.put(stored.get(index), marked ? value + END_OF_VALUE : value);
    }
    return TableCopy.toScala(result);
  }

  CatalogTablePartition toStored(CatalogTablePartition partition, CatalogStorageFormat storage) {
    return partition.copy(
        storedSpec(partition.spec()),
        storage,
        partition.parameters(),
        partition.createTime(),
        partition.lastAccessTime(),
        partition.stats());
  }

  CatalogTablePartition fromStored(CatalogTablePartition partition) {
    java.util.Map<String, String> spec = new LinkedHashMap<>();
    for (int index = 0; index < columns.size(); index++) {
      String value = partition.spec().apply(stored.get(index));
      spec.put(columns.get(index), Strings.CS.removeEnd(value, END_OF_VALUE));
    }
    Map<String, String> parameters = partition.parameters();
    Option<BigInt> rows = parameters.get(STATISTICS + "numRows").map(count -> BigInt.apply(count));
    Option<CatalogStatistics> analyzed =
        parameters
            .get(STATISTICS + "totalSize")
            .map(size -> new CatalogStatistics(BigInt.apply(size), rows, Map$.MODULE$.empty()));
    java.util.Map<String, String> users = new LinkedHashMap<>(asJava(parameters));
    users.keySet().removeIf(key -> key.startsWith("spark.sql."));
    return partition.copy(
        TableCopy.toScala(spec),
        decoded(partition.storage()),
        TableCopy.toScala(users),
        partition.createTime(),
        partition.lastAccessTime(),
        analyzed.orElse(partition::stats));
  }

  /** Hive copies the table's options into a partition, with a path that nothing keeps true. */
  private static CatalogStorageFormat decoded(CatalogStorageFormat storage) {
    var options = StoredParameters.decode(asJava(storage.properties()), key -> false);
    options.remove("path");
    return new CatalogStorageFormat(
        storage.locationUri(),
        storage.inputFormat(),
        storage.outputFormat(),
        storage.serde(),
        storage.compressed(),
        TableCopy.toScala(options),
        storage.serdeName());
  }

  private static String value(Map<String, String> spec, String column) {
    java.util.Map<String, String> values = asJava(spec);
    if (!values.containsKey(column)) {
      values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      values.putAll(asJava(spec));
    }
    String value = values.get(column);
    return value == null ? ExternalCatalogUtils.DEFAULT_PARTITION_NAME() : value;
  }
}
