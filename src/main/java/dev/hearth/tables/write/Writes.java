package dev.hearth.tables.write;

import dev.hearth.commit.Commits;
import dev.hearth.commit.DiskReserve;
import dev.hearth.commit.LockNames;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.inventory.TableHooks;
import dev.hearth.tables.read.Definitions;
import dev.hearth.tables.read.Listings;
import dev.hearth.tables.staging.StreamProtocol;
import jakarta.inject.Singleton;
import java.io.IOException;
import org.apache.commons.io.function.IOFunction;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.command.CommandUtils;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.collection.immutable.Nil$;

/** Where each write enters, and what follows its commit. */
@Singleton
final class Writes implements SparkCustomizer, StreamProtocol.BatchListener {
  private static final Logger LOG = LoggerFactory.getLogger(Writes.class);

  final Commits commits;
  final Listings listings;
  private final DiskReserve reserve;

  Writes(Commits commits, Listings listings, DiskReserve reserve) {
    this.commits = commits;
    this.listings = listings;
    this.reserve = reserve;
  }

  /** Whoever names another protocol, such as S3A's committers, gets Spark's own writes. */
  static boolean useSparks(SparkSession session) {
    String usual = SQLConf.FILE_COMMIT_PROTOCOL_CLASS().defaultValueString();
    return !session.sessionState().conf().fileCommitProtocolClass().equals(usual);
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(TableHooks.WRITE_FILES, orSparks(this::insert));
    setup.hook(
        TableHooks.CREATE_TABLE_AS,
        orSparks(call -> new TableCreation(this, call.argument(0)).create(call.self())));
    setup.hook(
        TableHooks.SAVE_AS_TABLE,
        orSparks(call -> new TableCreation(this, call.argument(0)).saveAsTable(call.self())));
    setup.hook(
        TableHooks.TRUNCATE, orSparks(call -> Truncation.run(this, call.argument(0), call.self())));
  }

  @Override
  public void committed(Path folder) {
    commits.versions().changed(LockNames.of(folder));
  }

  /** None of this may fail the write, whose user would then repeat it. */
  void afterCommit(
      SparkSession session, Path folder, @Nullable CatalogTable table, Option<FileIndex> listing) {
    try {
      reserve.refill();
      // Only Spark's own refresh reaches a view on a path, or a table in one of Hive's formats.
      if (table == null || DDLUtils.isHiveTable(table)) {
        if (listing.isDefined()) {
          listing.get().refresh();
        }
        if (table != null) {
          session.sessionState().catalog().refreshTable(table.identifier());
        }
      }
      if (!session.sharedState().cacheManager().isEmpty()) {
        session.sharedState().cacheManager().recacheByPath(session, folder.toString());
      }
      CatalogTable now = table == null ? null : Definitions.current(table).orElse(null);
      if (now != null
          && (now.stats().isDefined() || session.sessionState().conf().autoSizeUpdateEnabled())) {
        CommandUtils.updateTableStats(session, now);
      }
    } catch (Exception e) {
      LOG.warn("After a write to {}, its cached rows or statistics were not renewed", folder, e);
    }
  }

  /** Each of Hearth's commands returns false where it leaves the work to Spark's. */
  private static Handler orSparks(IOFunction<Call, Boolean> command) {
    return call -> command.apply(call) ? Nil$.MODULE$ : call.proceed();
  }

  private boolean insert(Call call) throws IOException {
    InsertIntoHadoopFsRelationCommand command = call.self();
    SparkSession session = call.argument(0);
    WriteOptions.refuseReplaceWhere(command.options(), command.fileFormat().toString());
    if (!useSparks(session)) {
      new FileWrite(this, session, command).run(call.argument(1));
      return true;
    }
    try {
      call.proceed();
      return true;
    } finally {
      commits.versions().removed(LockNames.of(command.outputPath()));
      afterCommit(session, command.outputPath(), null, Option.empty());
    }
  }
}
