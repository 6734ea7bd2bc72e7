package dev.hearth.queries.table;

import dev.hearth.access.Access;
import dev.hearth.system.SystemTable;
import jakarta.inject.Singleton;
import java.util.Set;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** {@code hearth.system.queries}. A user reads their own queries, and an admin everyone's. */
@Singleton
final class QueriesTable implements SystemTable {
  private final Access access;

  QueriesTable(Access access) {
    this.access = access;
  }

  @Override
  public String name() {
    return "queries";
  }

  @Override
  public SupportsRead open() {
    return new SupportsRead() {
      @Override
      public String name() {
        return "hearth.system.queries";
      }

      @Override
      public Column[] columns() {
        return CatalogV2Util.structTypeToV2Columns(QueryColumn.schema(), /* keepIds= */ false);
      }

      @Override
      public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.BATCH_READ);
      }

      @Override
      public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return new HistoryScan(access.isInForce() ? CurrentUserContext.getCurrentUser() : null);
      }
    };
  }
}
