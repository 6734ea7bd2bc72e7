package dev.hearth.catalog.metastore;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.Strings;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import scala.jdk.javaapi.CollectionConverters;

/** A partition as a record. */
final class StoredPartitions {
  /** Follows a value that ends in a space, which Derby would take for the value without it. */
  private static final String END = "\uE000";

  private StoredPartitions() {}

  static Partition write(CatalogTable table, CatalogTablePartition partition) {
    StoredParameters parameters = StoredParameters.of(partition.parameters());
    StoredStatistics.write(partition.stats(), parameters);
    return new Partition(
        values(table, partition),
        StoredNames.encode(table.database()),
        StoredNames.encode(table.identifier().table()),
        (int) (partition.createTime() / 1000),
        (int) (partition.lastAccessTime() / 1000),
        StoredStorage.write(table, partition.storage()),
        parameters.write());
  }

  static CatalogTablePartition read(CatalogTable table, Partition stored) {
    Map<String, String> spec = new LinkedHashMap<>();
    for (int index = 0; index < stored.getValuesSize(); index++) {
      spec.put(
          table.partitionColumnNames().apply(index),
          Strings.CS.removeEnd(stored.getValues().get(index), END));
    }
    StoredParameters parameters = StoredParameters.read(stored.getParameters());
    return new CatalogTablePartition(
        StoredParameters.toScala(spec),
        StoredStorage.read(
            stored.getSd(), table.provider().contains(StoredStorage.HIVE_PROVIDER), false),
        parameters.users(),
        stored.getCreateTime() * 1000L,
        stored.getLastAccessTime() * 1000L,
        StoredStatistics.read(table.identifier().table(), parameters));
  }

  static List<String> values(CatalogTable table, CatalogTablePartition partition) {
    return CollectionConverters.asJava(table.partitionColumnNames()).stream()
        .map(partition.spec()::apply)
        .map(value -> value.endsWith(" ") || value.endsWith(END) ? value + END : value)
        .toList();
  }
}
