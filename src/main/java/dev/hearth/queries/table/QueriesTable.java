package dev.hearth.queries.table;

import dev.hearth.access.Access;
import dev.hearth.auth.AccessMode;
import dev.hearth.auth.gate.Authenticator;
import dev.hearth.rights.Actor;
import dev.hearth.system.SystemTable;
import jakarta.inject.Singleton;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** {@code hearth.system.queries}. A user reads their own queries, and an admin everyone's. */
@Singleton
final class QueriesTable implements SystemTable {
  private final Access access;
  private final Authenticator authenticator;

  QueriesTable(Access access, Authenticator authenticator) {
    this.authenticator = authenticator;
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
        return new HistoryScan(onlyUser());
      }
    };
  }

  /**
   * Null for an admin. One who is not confined has an admin's rights on tables, but here needs the
   * role itself, as in the admin API.
   */
  private @Nullable String onlyUser() {
    Actor reader = access.actor();
    String user = reader.self().name();
    boolean admin =
        access.confinedUser().isPresent()
            ? reader.admin()
            : authenticator.mode() != AccessMode.REQUIRED || access.isCalledByAdmin(user);
    return admin ? null : user;
  }
}
