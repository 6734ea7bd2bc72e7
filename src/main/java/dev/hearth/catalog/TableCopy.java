package dev.hearth.catalog;

import static scala.jdk.javaapi.CollectionConverters.asScala;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.net.URI;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Map;

/** A table's definition with some fields changed. Scala's own {@code copy} needs all 22. */
public final class TableCopy {
  private final CatalogTable table;
  private TableIdentifier identifier;
  private CatalogStorageFormat storage;
  private StructType schema;
  private String owner;
  private Map<String, String> properties;
  private Map<String, String> notes;
  private Option<String> comment;
  private boolean tracksPartitions;

  public TableCopy(CatalogTable table) {
    this.table = table;
    identifier = table.identifier();
    storage = table.storage();
    schema = table.schema();
    owner = table.owner();
    properties = table.properties();
    notes = table.ignoredProperties();
    comment = table.comment();
    tracksPartitions = table.tracksPartitionsInCatalog();
  }

  public static CatalogStorageFormat at(CatalogStorageFormat storage, @Nullable URI location) {
    return new CatalogStorageFormat(
        Option.apply(location),
        storage.inputFormat(),
        storage.outputFormat(),
        storage.serde(),
        storage.compressed(),
        storage.properties(),
        storage.serdeName());
  }

  public static Map<String, String> toScala(java.util.Map<String, String> map) {
    return Map.from(asScala(map));
  }

  @CanIgnoreReturnValue
  public TableCopy named(TableIdentifier identifier) {
    this.identifier = identifier;
    return this;
  }

  public TableCopy named(String name) {
    return named(new TableIdentifier(name, identifier.database(), identifier.catalog()));
  }

  @CanIgnoreReturnValue
  public TableCopy location(@Nullable URI location) {
    storage = at(storage, location);
    return this;
  }

  @CanIgnoreReturnValue
  public TableCopy schema(StructType schema) {
    this.schema = schema;
    return this;
  }

  @CanIgnoreReturnValue
  public TableCopy owner(String owner) {
    this.owner = owner;
    return this;
  }

  @CanIgnoreReturnValue
  public TableCopy properties(Map<String, String> properties) {
    this.properties = properties;
    return this;
  }

  @CanIgnoreReturnValue
  public TableCopy comment(Option<String> comment) {
    this.comment = comment;
    return this;
  }

  @CanIgnoreReturnValue
  public TableCopy tracksPartitions(boolean tracksPartitions) {
    this.tracksPartitions = tracksPartitions;
    return this;
  }

  /** A note travels with a plan in {@code ignoredProperties}, which Spark never reads there. */
  @CanIgnoreReturnValue
  public TableCopy note(String key, @Nullable String value) {
    notes = value == null ? (Map<String, String>) notes.removed(key) : notes.updated(key, value);
    return this;
  }

  public CatalogTable build() {
    return new CatalogTable(
        identifier,
        table.tableType(),
        storage,
        schema,
        table.provider(),
        table.partitionColumnNames(),
        table.bucketSpec(),
        owner,
        table.createTime(),
        table.lastAccessTime(),
        table.createVersion(),
        properties,
        table.stats(),
        table.viewText(),
        comment,
        table.collation(),
        table.unsupportedFeatures(),
        tracksPartitions,
        table.schemaPreservesCase(),
        notes,
        table.viewOriginalText(),
        table.multipartIdentifier());
  }
}
