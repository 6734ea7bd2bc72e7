package dev.hearth.catalog;

import static java.util.stream.Collectors.joining;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import com.google.common.cache.Cache;
import dev.hearth.catalog.metastore.DerbyMetastore;
import dev.hearth.catalog.metastore.MetastoreEdits;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.TableErrors;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.analysis.NoSuchPartitionException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;

/**
 * Keeps the partitions of each table in use in memory too. Hive takes a second to list a few
 * thousand, which each query and each write would otherwise pay.
 */
abstract class PartitionCatalog extends CachingCatalog {
  /** After a larger change, reading all the partitions again is quicker than reading each. */
  private static final int MAX_REREAD = 20;

  private final Cache<String, PartitionKeys> keys = newCache();
  private final Cache<String, NavigableMap<String, CatalogTablePartition>> partitions = newCache();

  PartitionCatalog(
      DerbyMetastore metastore, SparkConf conf, Configuration hadoop, ClassLoader loader) {
    super(metastore, conf, hadoop, loader);
  }

  @Override
  public CatalogTablePartition getPartition(String db, String table, Map<String, String> spec) {
    return matching(db, table, spec).stream()
        .findFirst()
        .orElseThrow(() -> SparkErrors.rethrow(new NoSuchPartitionException(db, table, spec)));
  }

  @Override
  public Option<CatalogTablePartition> getPartitionOption(
      String db, String table, Map<String, String> spec) {
    return listPartitions(db, table, Option.apply(spec)).headOption();
  }

  @Override
  public Seq<String> listPartitionNames(String db, String table, Option<Map<String, String>> spec) {
    PartitionKeys names = keys(db, table);
    return seq(
        matching(db, table, spec.getOrElse(Map$.MODULE$::empty)).stream()
            .map(one -> names.name(one.spec()))
            .toList());
  }

  @Override
  public Seq<CatalogTablePartition> listPartitions(
      String db, String table, Option<Map<String, String>> spec) {
    return usable(db, table, seq(matching(db, table, spec.getOrElse(Map$.MODULE$::empty))));
  }

  @Override
  public Seq<CatalogTablePartition> listPartitionsByFilter(
      String db, String table, Seq<Expression> predicates, String timeZone) {
    return usable(
        db,
        table,
        ExternalCatalogUtils.prunePartitionsByFilter(
            getTable(db, table), seq(all(db, table)), predicates, timeZone));
  }

  final List<CatalogTablePartition> all(String db, String table) {
    return matching(db, table, Map$.MODULE$.empty());
  }

  /** The spec may name only some of the columns. */
  final List<CatalogTablePartition> matching(String db, String table, Map<String, String> spec) {
    PartitionKeys names = keys(db, table);
    if (names.columns().isEmpty()) {
      return List.of();
    }
    NavigableMap<String, CatalogTablePartition> byName =
        cached(partitions, LockNames.ofTable(db, table), () -> read(db, table, names));
    return names.isComplete(spec)
        ? Stream.ofNullable(byName.get(names.name(spec))).toList()
        : byName.values().stream().filter(one -> names.matches(spec, one.spec())).toList();
  }

  final void addRecords(
      String db, String table, List<CatalogTablePartition> added, boolean ignoreIfExists) {
    PartitionKeys names = keys(db, table);
    CatalogTable definition = getTable(db, table);
    List<CatalogTablePartition> stored =
        added.stream()
            .map(
                one ->
                    names.toStored(
                        one,
                        TableCopy.at(
                            one.storage(),
                            one.storage()
                                .locationUri()
                                .getOrElse(() -> defaultFolder(definition, one.spec()).toUri()))))
            .toList();
    rereading(
        db, table, added, () -> super.createPartitions(db, table, seq(stored), ignoreIfExists));
  }

  final void alterRecords(String db, String table, List<CatalogTablePartition> changed) {
    PartitionKeys names = keys(db, table);
    List<CatalogTablePartition> stored =
        changed.stream().map(one -> names.toStored(one, one.storage())).toList();
    rereading(db, table, changed, () -> super.alterPartitions(db, table, seq(stored)));
  }

  final void dropRecords(String db, String table, List<CatalogTablePartition> dropped) {
    PartitionKeys names = keys(db, table);
    List<String> stored = dropped.stream().map(one -> names.storedName(one.spec())).toList();
    rereading(
        db,
        table,
        dropped,
        () -> metastore.edit(store -> MetastoreEdits.dropPartitions(store, db, table, stored)));
  }

  final Path defaultFolder(CatalogTable table, Map<String, String> spec) {
    String name = keys(table.database(), table.identifier().table()).name(spec);
    return new Path(new Path(table.location()), name);
  }

  /** Like {@link #changing}, for a change that may touch any of the table's partitions. */
  final void changingWhole(String db, String table, Runnable change) {
    forgetting(
        () -> changing(db, table, change),
        () ->
            List.of(keys, partitions).forEach(one -> one.invalidate(LockNames.ofTable(db, table))));
  }

  @Override
  final void changingDatabase(Runnable change) {
    forgetting(
        () -> super.changingDatabase(change),
        () -> List.of(keys, partitions).forEach(Cache::invalidateAll));
  }

  private void rereading(
      String db, String table, List<CatalogTablePartition> touched, Runnable change) {
    metastore.run(() -> changeAndReread(db, table, touched, change));
  }

  private void changeAndReread(
      String db, String table, List<CatalogTablePartition> touched, Runnable change) {
    String key = LockNames.ofTable(db, table);
    NavigableMap<String, CatalogTablePartition> byName = partitions.asMap().remove(key);
    change.run();
    if (byName == null || touched.size() > MAX_REREAD) {
      return;
    }
    PartitionKeys names = keys(db, table);
    var record = client().getRawHiveTable(db, table);
    for (CatalogTablePartition one : touched) {
      Option<CatalogTablePartition> now =
          client().getPartitionOption(record, names.storedSpec(one.spec()));
      byName.compute(
          names.name(one.spec()),
          (name, old) -> now.isEmpty() ? null : names.fromStored(now.get()));
    }
    partitions.put(key, byName);
  }

  private PartitionKeys keys(String db, String table) {
    return cached(
        keys,
        LockNames.ofTable(db, table),
        () ->
            new PartitionKeys(
                asJava(getTable(db, table).partitionColumnNames()),
                ((Table) client().getRawHiveTable(db, table).rawTable())
                    .getPartitionKeys().stream().map(FieldSchema::getName).toList()));
  }

  private NavigableMap<String, CatalogTablePartition> read(
      String db, String table, PartitionKeys names) {
    NavigableMap<String, CatalogTablePartition> byName = new ConcurrentSkipListMap<>();
    for (CatalogTablePartition stored : asJava(client().getPartitions(db, table, Option.empty()))) {
      CatalogTablePartition partition = names.fromStored(stored);
      byName.put(names.name(partition.spec()), partition);
    }
    return byName;
  }

  /** Refuses a partition that may point at another table's files. */
  private Seq<CatalogTablePartition> usable(
      String db, String table, Seq<CatalogTablePartition> found) {
    for (CatalogTablePartition one : asJava(found)) {
      if (!TableFolders.isSure(one)) {
        throw TableErrors.partitionLocationUnsure(
            """
            An earlier release renamed %1$s.%2$s and left its partition (%3$s) pointing at %4$s, \
            which may hold another table's rows. The rows from before the rename are in %5$s. To \
            use those, run ALTER TABLE %1$s.%2$s PARTITION (%3$s) SET LOCATION %5$s. To keep the \
            other folder, drop the partition, which deletes no file, and add it with that LOCATION."""
                .formatted(
                    db,
                    table,
                    asJava(one.spec()).entrySet().stream()
                        .map(part -> "`%s` = %s".formatted(part.getKey(), sql(part.getValue())))
                        .collect(joining(", ")),
                    sql(new Path(one.location()).toString()),
                    sql(defaultFolder(getTable(db, table), one.spec()).toString())));
      }
    }
    return found;
  }

  private static String sql(String text) {
    boolean isNull = text.equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME());
    return isNull ? "NULL" : Literal$.MODULE$.apply(text).sql();
  }
}
