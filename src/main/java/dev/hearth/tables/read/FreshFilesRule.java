package dev.hearth.tables.read;

import com.google.common.collect.MapMaker;
import dev.hearth.catalog.TableCopy;
import dev.hearth.commit.Versions;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.Option;
import scala.collection.immutable.Seq$;
import scala.runtime.AbstractPartialFunction;

/**
 * Gives each table in a plan its current files. It runs at every execution, before the data cache
 * is asked, so it also reaches reused DataFrames and views. All scans of a table in one plan get
 * the same files.
 */
public final class FreshFilesRule extends Rule<LogicalPlan> {
  /** A table's files, with every commit that came before the tick. */
  private record Files(FileIndex index, long asOf) {}

  private final SparkSession session;
  private final Listings listings;
  private final Versions versions;

  private record Relisted(FileIndex index, Object options) {}

  /** From a listing in the session's analyzed plans to the newest of the same table. */
  private final Map<FileIndex, Relisted> latest = new MapMaker().weakKeys().makeMap();

  public FreshFilesRule(SparkSession session, Listings listings) {
    this.session = session;
    this.listings = listings;
    this.versions = listings.commits.versions();
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Map<List<Object>, Files> chosen = new HashMap<>();
    return plan.transformUpWithSubqueries(
        new AbstractPartialFunction<>() {
          @Override
          public boolean isDefinedAt(LogicalPlan node) {
            return Listings.tableOf(node).isPresent();
          }

          @Override
          public LogicalPlan apply(LogicalPlan node) {
            return refreshed((LogicalRelation) node, chosen);
          }
        });
  }

  private LogicalRelation refreshed(LogicalRelation read, Map<List<Object>, Files> chosen) {
    CatalogTable table = read.catalogTable().get();
    HadoopFsRelation old = (HadoopFsRelation) read.relation();
    Files files;
    try {
      Definitions.require(table);
      files =
          chosen.computeIfAbsent(
              List.of(table.identifier(), old.options()), key -> current(table, old));
    } catch (Exception e) {
      // Spark also normalizes plans that it only wants to uncache, and that must not fail.
      if (e instanceof InterruptedException) {
        throw SparkErrors.rethrow(e);
      }
      files = new Files(PartitionListing.failing(session, table, e), -1);
    }
    // Without the note, Spark would find this node equal to the old one, and keep that.
    return new LogicalRelation(
        new HadoopFsRelation(
            files.index(),
            old.partitionSchema(),
            old.dataSchema(),
            old.bucketSpec(),
            old.fileFormat(),
            old.options(),
            old.sparkSession()),
        read.output(),
        Option.apply(new TableCopy(table).note(Listings.AS_OF, "" + files.asOf()).build()),
        read.isStreaming(),
        read.stream());
  }

  private Files current(CatalogTable table, HadoopFsRelation old) {
    String place = Listings.placeOf(table);
    Relisted known = latest.get(old.location());
    FileIndex index =
        known != null && known.options().equals(old.options()) ? known.index() : old.location();
    long asOf = versions.tick();
    if (listings.listedAt(index) < versions.lastChange(place)) {
      if (index instanceof CatalogFileIndex) {
        index.refresh(); // Its files would stay in a cache that all sessions share.
      }
      index = listings.listing(List.of(place), () -> list(Definitions.require(table), old));
      asOf = listings.listedAt(index);
      latest.put(old.location(), new Relisted(index, old.options()));
    }
    return new Files(
        index instanceof CatalogFileIndex partitions
            ? PartitionListing.of(session, table, partitions, listings)
            : index,
        asOf);
  }

  private FileIndex list(CatalogTable table, HadoopFsRelation old) {
    DataSource source =
        new DataSource(
            session,
            table.provider().get(),
            Seq$.MODULE$.<String>newBuilder().result(),
            Option.apply(old.schema()),
            table.partitionColumnNames(),
            table.bucketSpec(),
            old.options(),
            Option.apply(table),
            Option.empty());
    return ((HadoopFsRelation) source.resolveRelation(false, false, true)).location();
  }
}
