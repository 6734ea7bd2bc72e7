package dev.hearth.access.owners;

import dev.hearth.access.Access;
import dev.hearth.system.SystemTable;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.unsafe.types.UTF8String;

/** {@code hearth.system.tables}. */
@Singleton
final class TablesTable implements SystemTable {
  private static final StructType COLUMNS =
      new StructType()
          .add("database", DataTypes.StringType, false)
          .add("name", DataTypes.StringType, false)
          .add("format", DataTypes.StringType, false)
          .add("owner", DataTypes.StringType, false)
          .add("comment", DataTypes.StringType)
          .add("last_writer", DataTypes.StringType)
          .add("last_write_time", DataTypes.TimestampType);

  private final TableListing listing;
  private final Access access;

  TablesTable(TableListing listing, Access access) {
    this.listing = listing;
    this.access = access;
  }

  @Override
  public String name() {
    return "tables";
  }

  @Override
  public SupportsRead open() {
    return new Reading();
  }

  private final class Reading implements SupportsRead, LocalScan {
    @Override
    public String name() {
      return "hearth.system.tables";
    }

    @Override
    @SuppressWarnings("deprecation") // Spark derives the columns from it.
    public StructType schema() {
      return COLUMNS;
    }

    @Override
    public StructType readSchema() {
      return COLUMNS;
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
      return () -> this;
    }

    @Override
    public InternalRow[] rows() {
      return listing.describe(listing.seenBy(access.actor())).stream()
          .map(TablesTable::row)
          .toArray(InternalRow[]::new);
    }
  }

  private static InternalRow row(TableListing.Listed table) {
    Instant written = table.lastWriteTime();
    return new GenericInternalRow(
        new Object[] {
          UTF8String.fromString(table.database()),
          UTF8String.fromString(table.name()),
          UTF8String.fromString(table.format()),
          UTF8String.fromString(table.owner()),
          UTF8String.fromString(table.comment()),
          UTF8String.fromString(table.lastWriter()),
          written == null ? null : DateTimeUtils.instantToMicros(written)
        });
  }
}
