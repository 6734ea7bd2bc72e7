package dev.hearth.catalog.metastore;

import java.util.List;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;

/** All that the catalog knows of one table or view. */
public record TableState(CatalogTable table, List<CatalogTablePartition> partitions) {
  public TableState {
    partitions = List.copyOf(partitions);
  }
}
