package dev.hearth.catalog.metastore;

import static dev.hearth.catalog.metastore.RecordStore.CURRENT_VERSION;
import static dev.hearth.catalog.metastore.RecordStore.DEFAULT_DATABASE;
import static dev.hearth.catalog.metastore.RecordStore.VERSION;

import dev.hearth.commit.DurableFiles;
import dev.hearth.rights.Holdings;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.RawStore;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.Function;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings an earlier metastore to the current version, in one transaction. Version 1 kept the letter
 * case of names by spelling them out in hex, and its renames could lose track of partitions. Before
 * version 3 there were no grants. That mark lies here, so that losing the grants opens no table.
 */
final class Upgrade {
  private static final Logger LOG = LoggerFactory.getLogger(Upgrade.class);
  private static final String SPELT = "hearth__";
  private static final Pattern CHARACTER = Pattern.compile("_([0-9a-f]+)_");

  private Upgrade() {}

  static void run(RawStore store, DurableFiles folders, Holdings holdings) throws TException {
    Database first = store.getDatabase(DEFAULT_DATABASE);
    String version = first.getParameters().getOrDefault(VERSION, "1");
    if (version.equals(CURRENT_VERSION)) {
      return;
    }
    if (!version.matches("[12]")) {
      throw new IllegalStateException(
          "The metastore has version %s, and this Hearth reads %s. Run the Hearth that wrote it."
              .formatted(version, CURRENT_VERSION));
    }
    MetastoreEdits.inTransaction(
        store,
        same -> {
          if (version.equals("1")) {
            StalePartitions.mend(store, folders);
            for (String database : store.getAllDatabases()) {
              lowerNames(store, database);
            }
          }
          holdings.adopt(EarlierOwners.in(store));
          store.alterDatabase(DEFAULT_DATABASE, first);
        });
  }

  private static void lowerNames(RawStore store, String old) throws TException {
    String database = plain(old, store.getAllDatabases());
    boolean moved = !database.equals(old);
    if (moved) {
      Database record = store.getDatabase(old);
      record.setName(database);
      store.createDatabase(record);
    }
    List<String> tables = store.getAllTables(old);
    for (String name : List.copyOf(tables)) {
      String plain = plain(name, tables);
      if (moved || !plain.equals(name)) {
        Table table = store.getTable(old, name);
        table.setDbName(database);
        table.setTableName(plain);
        store.alterTable(old, name, table);
        tables.add(plain);
      }
    }
    List<String> functions = store.getFunctions(old, "*");
    for (String name : List.copyOf(functions)) {
      String plain = plain(name, functions);
      if (moved || !plain.equals(name)) {
        Function function = store.getFunction(old, name);
        function.setDbName(database);
        function.setFunctionName(plain);
        store.alterFunction(old, name, function);
        functions.add(plain);
      }
    }
    if (moved) {
      store.dropDatabase(old);
    }
  }

  /** The name in lower case, or as it is stored if that one is taken. */
  private static String plain(String stored, List<String> taken) {
    if (!stored.startsWith(SPELT)) {
      return stored;
    }
    String name =
        CHARACTER
            .matcher(stored.substring(SPELT.length()))
            .replaceAll(
                one ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(one.group(1), 16))));
    String lower = name.toLowerCase(Locale.ROOT).trim();
    if (taken.contains(lower)) {
      LOG.warn("`{}` is now called {}, since names no longer differ by letter case", name, stored);
      return stored;
    }
    return lower;
  }
}
