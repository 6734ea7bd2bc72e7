package dev.hearth.catalog.metastore;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import scala.Option;

/** Where a table's or a partition's files are, and the options to read them with. */
final class StoredStorage {
  static final String HIVE_PROVIDER = "hive";

  private static final String PATH = "path";

  private StoredStorage() {}

  /** Hive wants columns and formats. Only a table in one of its own formats has real ones. */
  static StorageDescriptor write(CatalogTable table, CatalogStorageFormat storage) {
    boolean hives = table.provider().contains(HIVE_PROVIDER);
    Option<String> location = storage.locationUri().map(CatalogUtils::URIToString);
    StoredParameters options = StoredParameters.of(storage.properties());
    if (!hives) {
      options.put(PATH, location);
    }
    List<FieldSchema> columns = new ArrayList<>();
    if (hives) {
      table
          .dataSchema()
          .foreach(
              one ->
                  columns.add(new FieldSchema(one.name(), one.dataType().catalogString(), null)));
    } else {
      columns.add(new FieldSchema("col", "array<string>", "from deserializer"));
    }
    return new StorageDescriptor(
        columns,
        location.getOrElse(() -> null),
        storage.inputFormat().getOrElse(() -> "org.apache.hadoop.mapred.SequenceFileInputFormat"),
        storage
            .outputFormat()
            .getOrElse(() -> "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat"),
        storage.compressed(),
        -1,
        new SerDeInfo(
            null,
            storage.serde().getOrElse(() -> "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"),
            options.write()),
        new ArrayList<>(),
        new ArrayList<>(),
        new HashMap<>());
  }

  /** A data source's table is where its path option says. Nothing else is. */
  static CatalogStorageFormat read(StorageDescriptor stored, boolean hives, boolean isTable) {
    StoredParameters options = StoredParameters.read(stored.getSerdeInfo().getParameters());
    String location = isTable && !hives ? options.get(PATH) : stored.getLocation();
    return new CatalogStorageFormat(
        Option.apply(location).map(CatalogUtils::stringToURI),
        Option.apply(hives ? stored.getInputFormat() : null),
        Option.apply(hives ? stored.getOutputFormat() : null),
        Option.apply(hives ? stored.getSerdeInfo().getSerializationLib() : null),
        stored.isCompressed(),
        options.users(),
        Option.empty());
  }
}
