package dev.hearth.catalog.metastore;

import static dev.hearth.catalog.metastore.StoredParameters.OURS;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A table or view as a record, in the form that Spark's Hive catalog uses for what Hive cannot
 * describe: the real schema is a parameter. Each catalog so reads what the other has written.
 */
final class StoredTables {
  private static final String PROVIDER = "spark.sql.sources.provider";
  private static final String SCHEMA = "spark.sql.sources.schema";
  private static final String BUCKETS = SCHEMA + ".numBuckets";
  private static final String PARTITION_PROVIDER = "spark.sql.partitionProvider";
  private static final String SPARK_VERSION = "spark.sql.create.version";
  private static final String LONG_TEXT = OURS + "viewText";
  private static final String ORIGINAL_TEXT = OURS + "viewOriginalText";
  private static final String VIEW = "VIRTUAL_VIEW";
  private static final String EXTERNAL = "EXTERNAL_TABLE";
  private static final int MAX_TEXT = 32_000;
  private static final int MAX_OWNER = 767;
  private static final int MAX_COLUMN_NAME = 128;

  private StoredTables() {}

  static Table write(CatalogTable table) {
    StoredParameters parameters = StoredParameters.of(table.properties()).withVersion();
    parameters.putLong(SCHEMA, table.schema().json());
    parameters.put(PROVIDER, table.provider().filterNot(StoredStorage.HIVE_PROVIDER::equals));
    parameters.put(SPARK_VERSION, table.createVersion());
    parameters.put("comment", table.comment());
    parameters.put("collation", table.collation());
    parameters.put(
        PARTITION_PROVIDER, table.tracksPartitionsInCatalog() ? "catalog" : "filesystem");
    putColumns(parameters, "part", table.partitionColumnNames());
    if (table.bucketSpec().isDefined()) {
      BucketSpec buckets = table.bucketSpec().get();
      parameters.put(BUCKETS, String.valueOf(buckets.numBuckets()));
      putColumns(parameters, "bucket", buckets.bucketColumnNames());
      putColumns(parameters, "sort", buckets.sortColumnNames());
    }
    StoredStatistics.write(table.stats(), parameters);
    parameters.put(LONG_TEXT, table.viewText().filter(text -> text.length() > MAX_TEXT));
    parameters.put(ORIGINAL_TEXT, table.viewOriginalText());
    if (CatalogTable.isMetricView(table)) {
      parameters.put(CatalogTable.VIEW_SUB_TYPE(), CatalogTable.VIEW_SUB_TYPE_METRIC_VIEW());
    }
    boolean external = table.tableType().equals(CatalogTableType.EXTERNAL());
    if (external) {
      parameters.put("EXTERNAL", "TRUE");
    }
    String text = table.viewText().filter(one -> one.length() <= MAX_TEXT).getOrElse(() -> null);
    return new Table(
        StoredNames.encode(table.identifier().table()),
        StoredNames.encode(table.database()),
        StringUtils.left(table.owner(), MAX_OWNER),
        (int) (table.createTime() / 1000),
        (int) (table.lastAccessTime() / 1000),
        0,
        StoredStorage.write(table, table.storage()),
        partitionKeys(table),
        parameters.write(),
        text,
        text,
        table.isViewLike() ? VIEW : external ? EXTERNAL : "MANAGED_TABLE");
  }

  static CatalogTable read(Table stored) {
    StoredParameters parameters = StoredParameters.read(stored.getParameters());
    String name = StoredNames.decode(stored.getTableName());
    boolean view = stored.getTableType().equals(VIEW);
    boolean hives = !view && parameters.get(PROVIDER) == null;
    String schema = parameters.getLong(SCHEMA);
    return new CatalogTable(
        new TableIdentifier(name, Option.apply(StoredNames.decode(stored.getDbName()))),
        type(stored, parameters),
        StoredStorage.read(stored.getSd(), hives, true),
        schema == null ? hivesSchema(stored) : (StructType) DataType.fromJson(schema),
        Option.apply(hives ? StoredStorage.HIVE_PROVIDER : parameters.get(PROVIDER)),
        schema == null
            ? seq(stored.getPartitionKeys().stream().map(FieldSchema::getName).toList())
            : columns(parameters, "part"),
        Option.apply(parameters.get(BUCKETS))
            .map(
                count ->
                    new BucketSpec(
                        Integer.parseInt(count),
                        columns(parameters, "bucket"),
                        columns(parameters, "sort"))),
        Objects.requireNonNullElse(stored.getOwner(), ""),
        stored.getCreateTime() * 1000L,
        stored.getLastAccessTime() * 1000L,
        parameters.get(SPARK_VERSION, ""),
        parameters.users(),
        StoredStatistics.read(name, parameters),
        Option.apply(parameters.get(LONG_TEXT, stored.getViewExpandedText())),
        Option.apply(parameters.get("comment")),
        Option.apply(parameters.get("collation")),
        seq(List.of()),
        hives || "catalog".equals(parameters.get(PARTITION_PROVIDER)),
        schema != null,
        StoredParameters.toScala(Map.of()),
        Option.apply(parameters.get(ORIGINAL_TEXT)),
        Option.empty());
  }

  /** Under names that Hive can tell apart. Values are matched to them by position. */
  static List<FieldSchema> partitionKeys(CatalogTable table) {
    List<FieldSchema> keys = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (StructField column : table.partitionSchema().fields()) {
      String name = column.name().toLowerCase(Locale.ROOT);
      boolean usable = name.length() <= MAX_COLUMN_NAME && taken.add(name);
      DataType type = column.dataType();
      keys.add(
          new FieldSchema(
              usable ? name : "hearth__" + keys.size(),
              type instanceof IntegralType || type.typeName().equals("date")
                  ? type.catalogString()
                  : "string",
              null));
    }
    return keys;
  }

  static <T> Seq<T> seq(List<T> list) {
    return CollectionConverters.asScala(list).toSeq();
  }

  private static CatalogTableType type(Table stored, StoredParameters parameters) {
    String subType = parameters.get(CatalogTable.VIEW_SUB_TYPE());
    return switch (stored.getTableType()) {
      case VIEW ->
          CatalogTable.VIEW_SUB_TYPE_METRIC_VIEW().equals(subType)
              ? CatalogTableType.METRIC_VIEW()
              : CatalogTableType.VIEW();
      case EXTERNAL -> CatalogTableType.EXTERNAL();
      default -> CatalogTableType.MANAGED();
    };
  }

  /** Of a table that Hive itself has made. */
  private static StructType hivesSchema(Table stored) {
    return StructType.fromDDL(
        Stream.concat(stored.getSd().getCols().stream(), stored.getPartitionKeys().stream())
            .map(column -> QuotingUtils.quoteIdentifier(column.getName()) + " " + column.getType())
            .collect(joining(", ")));
  }

  private static void putColumns(StoredParameters parameters, String kind, Seq<String> names) {
    parameters.put(countKey(kind), String.valueOf(names.size()));
    for (int index = 0; index < names.size(); index++) {
      parameters.put(SCHEMA + "." + kind + "Col." + index, names.apply(index));
    }
  }

  private static Seq<String> columns(StoredParameters parameters, String kind) {
    return seq(
        parameters.numbered(SCHEMA + "." + kind + "Col.", parameters.get(countKey(kind), "0")));
  }

  private static String countKey(String kind) {
    return SCHEMA + ".num" + StringUtils.capitalize(kind) + "Cols";
  }
}
