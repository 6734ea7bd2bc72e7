package dev.hearth.catalog.metastore;

import static dev.hearth.catalog.metastore.StoredNames.decode;
import static dev.hearth.catalog.metastore.StoredNames.encode;
import static dev.hearth.catalog.metastore.StoredParameters.OURS;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.metastore.TableType;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.Function;
import org.apache.hadoop.hive.metastore.api.FunctionType;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.ResourceType;
import org.apache.hadoop.hive.metastore.api.ResourceUri;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogDatabase;
import org.apache.spark.sql.catalyst.catalog.CatalogFunction;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.FunctionResource;
import org.apache.spark.sql.catalyst.catalog.FunctionResourceType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Reads and writes the catalog's records, and touches no table's files. It is created if it is
 * missing. Each write is one transaction.
 */
public final class Metastore {
  // Hive 2.3 cannot change these two in their own columns.
  private static final String DESCRIPTION = OURS + "description";
  private static final String LOCATION = OURS + "location";

  private final DerbyMetastore derby;
  private final CatalogDatabase defaultDatabase;

  public Metastore(DerbyMetastore derby, CatalogDatabase defaultDatabase) {
    this.derby = derby;
    this.defaultDatabase = defaultDatabase;
  }

  public List<CatalogDatabase> databases() {
    return derby.read(
        store -> {
          List<CatalogDatabase> all = new ArrayList<>();
          List<String> names = store.getAllDatabases();
          for (String name : names) {
            all.add(read(store.getDatabase(name)));
          }
          if (!names.contains(defaultDatabase.name())) {
            store.createDatabase(write(defaultDatabase));
          }
          return all;
        });
  }

  public void add(CatalogDatabase database) {
    derby.write(store -> store.createDatabase(write(database)));
  }

  public void alter(CatalogDatabase database) {
    derby.write(store -> store.alterDatabase(encode(database.name()), write(database)));
  }

  public void drop(String database, List<TableState> tables) {
    derby.write(
        store -> {
          for (TableState table : tables) {
            TableChange.apply(store, table, null);
          }
          for (String function : store.getFunctions(encode(database), "*")) {
            store.dropFunction(encode(database), function);
          }
          store.dropDatabase(encode(database));
        });
  }

  public List<String> tableNames(String database) {
    return decodeAll(derby.read(store -> store.getAllTables(encode(database))));
  }

  public List<String> viewNames(String database) {
    return decodeAll(
        derby.read(store -> store.getTables(encode(database), "*", TableType.VIRTUAL_VIEW)));
  }

  /** The schema is parsed on the caller's thread, whose class loader has its session's types. */
  public TableState table(String database, String name) {
    CatalogTable table =
        StoredTables.read(derby.read(store -> store.getTable(encode(database), encode(name))));
    if (table.partitionColumnNames().isEmpty()) {
      return new TableState(table, List.of());
    }
    return new TableState(
        table,
        derby.readInBulk(store -> store.getPartitions(encode(database), encode(name), -1)).stream()
            .map(partition -> StoredPartitions.read(table, partition))
            .toList());
  }

  /** Null stands for no table. */
  public void change(@Nullable TableState before, @Nullable TableState after) {
    derby.write(store -> TableChange.apply(store, before, after));
  }

  public List<CatalogFunction> functions(String database) {
    return derby.read(
        store -> {
          List<CatalogFunction> all = new ArrayList<>();
          for (String name : store.getFunctions(encode(database), "*")) {
            all.add(read(store.getFunction(encode(database), name)));
          }
          return all;
        });
  }

  /** Null stands for no function. */
  public void changeFunction(
      String database, @Nullable String before, @Nullable CatalogFunction after) {
    derby.write(
        store -> {
          if (before == null) {
            store.createFunction(write(database, Objects.requireNonNull(after)));
          } else if (after == null) {
            store.dropFunction(encode(database), encode(before));
          } else {
            store.alterFunction(encode(database), encode(before), write(database, after));
          }
        });
  }

  private Database write(CatalogDatabase database) {
    String location = CatalogUtils.URIToString(database.locationUri());
    StoredParameters parameters = StoredParameters.of(database.properties()).withVersion();
    parameters.put(DESCRIPTION, database.description());
    if (!isAtHome(database)) {
      parameters.put(LOCATION, location);
    }
    String description = StringUtils.left(database.description(), 4000);
    return new Database(encode(database.name()), description, location, parameters.write());
  }

  /** The default database follows the warehouse's setting, until someone moves it. */
  private boolean isAtHome(CatalogDatabase database) {
    return database.name().equals(defaultDatabase.name())
        && database.locationUri().equals(defaultDatabase.locationUri());
  }

  private CatalogDatabase read(Database stored) {
    StoredParameters parameters = StoredParameters.read(stored.getParameters());
    String home =
        stored.getName().equals(defaultDatabase.name())
            ? CatalogUtils.URIToString(defaultDatabase.locationUri())
            : stored.getLocationUri();
    return new CatalogDatabase(
        decode(stored.getName()),
        parameters.get(DESCRIPTION, Objects.requireNonNullElse(stored.getDescription(), "")),
        CatalogUtils.stringToURI(parameters.get(LOCATION, home)),
        parameters.users());
  }

  private static Function write(String database, CatalogFunction function) {
    return new Function(
        encode(function.identifier().funcName()),
        encode(database),
        function.className(),
        null,
        PrincipalType.USER,
        (int) Instant.now().getEpochSecond(),
        FunctionType.JAVA,
        CollectionConverters.asJava(function.resources()).stream()
            .map(
                one ->
                    new ResourceUri(
                        ResourceType.valueOf(
                            one.resourceType().resourceType().toUpperCase(Locale.ROOT)),
                        one.uri()))
            .toList());
  }

  private static CatalogFunction read(Function stored) {
    List<ResourceUri> resources = Objects.requireNonNullElse(stored.getResourceUris(), List.of());
    return new CatalogFunction(
        new FunctionIdentifier(
            decode(stored.getFunctionName()), Option.apply(decode(stored.getDbName()))),
        stored.getClassName(),
        StoredTables.seq(
            resources.stream()
                .map(
                    one ->
                        new FunctionResource(
                            FunctionResourceType.fromString(one.getResourceType().name()),
                            one.getUri()))
                .toList()));
  }

  private static List<String> decodeAll(List<String> names) {
    return names.stream().map(StoredNames::decode).toList();
  }
}
