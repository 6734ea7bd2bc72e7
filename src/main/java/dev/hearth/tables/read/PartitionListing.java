package dev.hearth.tables.read;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.catalog.TableFolders;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.Locks;
import dev.hearth.commit.TableErrors;
import dev.hearth.commit.Versions;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import scala.collection.immutable.Seq;

/**
 * A partitioned table's files for one execution. Spark lists them late, once it knows which
 * partitions each scan needs. This reads the catalog and the folders together, between commits.
 */
final class PartitionListing extends CatalogFileIndex {
  private final Function<Seq<Expression>, InMemoryFileIndex> list;
  private final Map<Seq<Expression>, InMemoryFileIndex> listed = new ConcurrentHashMap<>();

  private PartitionListing(
      SparkSession session,
      CatalogTable table,
      long sizeInBytes,
      Function<Seq<Expression>, InMemoryFileIndex> list) {
    super(session, table, sizeInBytes);
    this.list = list;
  }

  /** {@code shared} keeps the files that earlier queries have listed. */
  static PartitionListing of(
      SparkSession session, CatalogTable table, CatalogFileIndex shared, Listings listings) {
    Versions versions = listings.commits.versions();
    String place = Listings.placeOf(table);
    AtomicLong firstSeen = new AtomicLong(-1);
    return new PartitionListing(
        session,
        table,
        shared.sizeInBytes(),
        filters -> {
          try (Locks.Lock unused = listings.commits.read(List.of(place))) {
            Definitions.require(table);
            long lastChange = versions.lastChange(place);
            if (!firstSeen.compareAndSet(-1, lastChange) && firstSeen.get() != lastChange) {
              throw TableErrors.changed(
                  table.identifier(), "a write came between two scans of it. Run the query again.");
            }
            InMemoryFileIndex files = shared.filterPartitions(filters);
            if (Math.max(lastChange, lastChangeOutside(table, files, versions))
                < listings.listedAt(shared)) {
              return files;
            }
            shared.refresh();
            return shared.filterPartitions(filters);
          }
        });
  }

  /** Stands for a table of any kind that can no longer be read as it was planned. */
  static PartitionListing failing(SparkSession session, CatalogTable table, Exception why) {
    return new PartitionListing(
        session,
        table,
        session.sessionState().conf().defaultSizeInBytes(),
        filters -> {
          throw SparkErrors.rethrow(why);
        });
  }

  @Override
  public InMemoryFileIndex filterPartitions(Seq<Expression> filters) {
    return listed.computeIfAbsent(filters, list);
  }

  /** Someone may write to a partition's own location by its path. */
  private static long lastChangeOutside(
      CatalogTable table, InMemoryFileIndex files, Versions versions) {
    String root = TableFolders.root(table).toString();
    return asJava(files.rootPaths()).stream()
        .filter(folder -> !LockNames.contains(root, folder.toString()))
        .mapToLong(folder -> versions.lastChange(LockNames.of(folder)))
        .max()
        .orElse(0);
  }
}
