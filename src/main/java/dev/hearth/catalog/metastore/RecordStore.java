package dev.hearth.catalog.metastore;

import static dev.hearth.catalog.metastore.StoredParameters.OURS;
import static dev.hearth.catalog.metastore.StoredParameters.decode;
import static dev.hearth.catalog.metastore.StoredParameters.encode;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.StatsSetupConst;
import org.apache.hadoop.hive.metastore.ObjectStore;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.InvalidObjectException;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.UnknownDBException;
import org.jspecify.annotations.Nullable;

/**
 * Hive's storage layer, which Hive makes by name. It keeps in a record's parameters what Hive's
 * columns cannot hold: long comments, properties and views, and a database's changed location.
 */
public final class RecordStore extends ObjectStore {
  /** In each database's parameters. The default database's is that of the whole metastore. */
  static final String VERSION = OURS + "version";

  static final String CURRENT_VERSION = "3";
  static final String DEFAULT_DATABASE = "default";

  /** The option in which Spark keeps the folder of a data source's table. */
  static final String PATH = "path";

  private static final String DESCRIPTION = OURS + "description";
  private static final String LOCATION = OURS + "location";
  private static final String VIEW_TEXT = OURS + "viewText";
  private static final int MAX_DESCRIPTION = 4000;
  private static final int MAX_VIEW_TEXT = 32_000;

  @Override
  public Database getDatabase(String name) throws NoSuchObjectException {
    Database database = super.getDatabase(name);
    Map<String, String> parameters = decode(database.getParameters(), key -> false);
    String unmoved = isDefault(database) ? warehouse() : database.getLocationUri();
    database.setLocationUri(Objects.requireNonNullElse(parameters.remove(LOCATION), unmoved));
    database.setDescription(parameters.getOrDefault(DESCRIPTION, database.getDescription()));
    if (database.getOwnerName() == null) {
      database.setOwnerName(parameters.get("owner"));
    }
    database.setParameters(parameters);
    return database;
  }

  @Override
  public void createDatabase(Database database) throws InvalidObjectException, MetaException {
    super.createDatabase(stored(database));
  }

  @Override
  public boolean alterDatabase(String name, Database database)
      throws MetaException, NoSuchObjectException {
    // Hive would report success to the user.
    if (!super.alterDatabase(name, stored(database))) {
      throw new MetaException("The metastore could not change the database " + name);
    }
    return true;
  }

  @Override
  public @Nullable Table getTable(String database, String name) throws MetaException {
    Table table = super.getTable(database, name);
    return table == null ? null : restored(table);
  }

  @Override
  public List<Table> getTableObjectsByName(String database, List<String> names)
      throws MetaException, UnknownDBException {
    return super.getTableObjectsByName(database, names).stream()
        .map(RecordStore::restored)
        .toList();
  }

  @Override
  public void createTable(Table table) throws InvalidObjectException, MetaException {
    super.createTable(stored(table));
  }

  @Override
  public void alterTable(String database, String name, Table table)
      throws InvalidObjectException, MetaException {
    super.alterTable(database, name, stored(table));
  }

  /** Hive copies a table's options into each partition. */
  @Override
  public boolean addPartitions(String database, String table, List<Partition> partitions)
      throws InvalidObjectException, MetaException {
    for (Partition partition : partitions) {
      SerDeInfo options = partition.getSd().getSerdeInfo();
      options.setParameters(encode(options.getParameters()));
    }
    return super.addPartitions(database, table, partitions);
  }

  /** The default database follows the warehouse's setting, until someone moves it. */
  private Database stored(Database database) {
    Map<String, String> parameters =
        new HashMap<>(Objects.requireNonNullElse(database.getParameters(), Map.of()));
    parameters.put(VERSION, CURRENT_VERSION);
    parameters.put(DESCRIPTION, StringUtils.defaultString(database.getDescription()));
    if (!isDefault(database)
        || !new Path(database.getLocationUri()).equals(new Path(warehouse()))) {
      parameters.put(LOCATION, database.getLocationUri());
    }
    Database stored = database.deepCopy();
    stored.setDescription(StringUtils.left(database.getDescription(), MAX_DESCRIPTION));
    stored.setParameters(encode(parameters));
    return stored;
  }

  private static Table stored(Table table) {
    Table stored = table.deepCopy();
    Map<String, String> parameters = stored.getParameters();
    if (StringUtils.length(table.getViewExpandedText()) > MAX_VIEW_TEXT) {
      parameters.put(VIEW_TEXT, table.getViewExpandedText());
      stored.unsetViewExpandedText();
      stored.unsetViewOriginalText();
    }
    SerDeInfo options = stored.getSd().getSerdeInfo();
    if (parameters.containsKey("spark.sql.sources.provider")) {
      // Spark would plan by these, and Hive counts the files only when the table is altered.
      parameters.keySet().removeAll(List.of(StatsSetupConst.fastStats));
    }
    stored.setParameters(encode(parameters));
    options.setParameters(encode(options.getParameters()));
    return stored;
  }

  private static Table restored(Table table) {
    Map<String, String> parameters = decode(table.getParameters(), key -> true);
    String viewText = parameters.remove(VIEW_TEXT);
    if (viewText != null) {
      table.setViewExpandedText(viewText);
      table.setViewOriginalText(viewText);
    }
    table.setParameters(parameters);
    // Version 1 gave each table a stand-in column, even beside a partition column of that name.
    for (FieldSchema column : table.getSd().getCols()) {
      if (table.getPartitionKeys().stream()
          .anyMatch(key -> key.getName().equals(column.getName()))) {
        column.setName("hearth__" + column.getName());
      }
    }
    SerDeInfo options = table.getSd().getSerdeInfo();
    options.setParameters(decode(options.getParameters(), PATH::equals));
    return table;
  }

  private static boolean isDefault(Database database) {
    return database.getName().equals(DEFAULT_DATABASE);
  }

  private String warehouse() {
    return getConf().get("hive.metastore.warehouse.dir");
  }
}
